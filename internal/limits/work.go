package limits

const (
	// WaitingPerRepository is how many different deliveries may wait for their turn.
	WaitingPerRepository = 64
	// TargetsPerSecond paces one repository's deliveries, at about a tenth of a core.
	TargetsPerSecond = 100_000
)
