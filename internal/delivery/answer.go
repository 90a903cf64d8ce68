package delivery

// Answer is the outcome in a reply to an accepted delivery. The values are stable:
// send, and any refnudge that forwards, act on them.
type Answer string

// The answers.
const (
	// Refreshed is written or in the journal, so that killing the replica loses nothing.
	Refreshed Answer = "refreshed"
	// Accepted is under way, but not safe in that sense.
	Accepted Answer = "accepted"
	// Forwarded affects nothing here, but may at a target.
	Forwarded Answer = "forwarded"
	// NoMatch affects nothing.
	NoMatch Answer = "no_match"
	// Ignored is an event that never causes a refresh.
	Ignored Answer = "ignored"
	// DryRun is given where there is no cluster.
	DryRun Answer = "dry_run"
	// Resumed stands in for the answer of the replica that left it in the journal.
	Resumed Answer = "resumed"
)

// Working reports whether something is being refreshed for it, here or at a target.
func (a Answer) Working() bool { return a == Refreshed || a == Accepted || a == Forwarded }
