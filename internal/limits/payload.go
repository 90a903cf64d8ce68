package limits

// These bound what decoding a payload takes, and the event that comes of it. Past
// one, the file list is incomplete or the push counts for every ref.
const (
	// MaxField is the longest string that is read: Linux's longest path.
	MaxField = 4 << 10
	// MaxName is four times the longest ref that GitHub takes. It bounds the name
	// of a ref or a repository.
	MaxName = 1 << 10
	// MaxKey is many times the longest name of a field that is read.
	MaxKey = 256
	// MaxOutline is how many of a payload's outermost fields may tell its sender.
	// Real ones have under 30.
	MaxOutline = 1000

	// MaxObjects are read of one list, such as commits. GitHub sends up to 2,048.
	MaxObjects = 4096
	// MaxItems are read of all lists together, and bounds an event's files. It holds
	// a push of 2,000 commits and 20,000 files twice over.
	MaxItems = 50_000
	// MaxItemText is the same for their text: 200 bytes for each of 20,000 files.
	MaxItemText = 4 << 20
	// FirstItems of each list are read even then, so that a long list of commits
	// cannot crowd out the refs or links that follow it.
	FirstItems = 16

	// MaxRefs are told apart in one event. Each is compared with every candidate.
	MaxRefs = 1000
	// MaxLinks are read of each kind for one repository, which really has two at most.
	MaxLinks = 8
	// MaxRepos holds every name that those links give to both sides of a rename.
	MaxRepos = 96
)
