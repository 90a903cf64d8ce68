package limits

// Reading an object is counted in bytes: those allocated, and those looked at.
const (
	// ObjectBudget is the most that one reading of an object may spend. It covers a
	// list of some thousand repositories, and takes milliseconds.
	ObjectBudget = 16 << 20
	// A smaller object gets less, so that many small ones cannot each spend it all.
	// The base is ample for a few sources, and the rate for a list that feeds a URL.
	objectBudgetBase, objectBudgetPerByte = 64 << 10, 256
	// KeptByteCost makes a byte that stays in the index dearer than one that is dropped.
	KeptByteCost = 4
	// GlobCost is a glob's own, because every push has to try it on its files.
	GlobCost = 1 << 10
)

// BudgetFor returns the budget of an object whose sources, generators and filters
// are size bytes long.
func BudgetFor(size int) int { return min(objectBudgetBase+objectBudgetPerByte*size, ObjectBudget) }

// Judging an event's refs and files is counted in steps of about a nanosecond.
const (
	// ObjectSteps is the most that one object may cost an event: a dozen globs, each
	// tried on 2,000 files.
	ObjectSteps = 4_000_000
	// SharedSteps is what all objects together may cost it beyond their AssuredSteps.
	SharedSteps = 200_000_000
	// AssuredSteps are an object's whatever the others spend, and enough for an
	// ordinary push, so that one tenant cannot switch off another's filter.
	AssuredSteps = 20_000
)
