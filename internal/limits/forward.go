package limits

import "time"

// These bound what forwarding takes, however many targets are down.
const (
	// MaxHops ends a loop whose members know each other by different URLs.
	MaxHops = 4
	// MaxTold is how many targets a message may list as told already.
	MaxTold = 1000
	// MaxScopes is one for each refnudge on a message's way.
	MaxScopes = MaxHops + 1
	// MaxScopeText holds a thousand patterns.
	MaxScopeText = 64 << 10

	// ForwardWait is how long a reply waits for the targets. Distribution gives up after 1 s.
	ForwardWait = 400 * time.Millisecond
	// ForwardTimeout ends a request to a target, which answers within StoreWait.
	ForwardTimeout = 10 * time.Second
	// ForwardsAtOnce go to one target whole. Further ones merge, and wait their turn.
	ForwardsAtOnce = 32
	// FirstRetry doubles after each failure, up to SlowestRetry.
	FirstRetry = time.Second
	// SlowestRetry is how late a target that is back may hear of what it missed.
	SlowestRetry = 30 * time.Second
	// ForwardLifetime is long after Argo CD's polling has caught up.
	ForwardLifetime = 24 * time.Hour
	// UnsafeAnswers is how many 202s end the retries, each of which refreshes again.
	UnsafeAnswers = 3
	// MaxBacklog is the targets' part of MaxJournal. The rest stays free for local work.
	MaxBacklog = MaxJournal / 2
	// HookShares is into how many parts a named hook's share cuts that, and a target's jobs.
	HookShares = 8

	// MaxTargetAnswer holds a report on some 30,000 objects.
	MaxTargetAnswer = 8 << 20
	// InquiriesPerTarget is how many jobs of send --wait are followed at one target.
	InquiriesPerTarget = 128
	// PollsInFlight is the size of one hook's polls that are on their way to one target.
	// A poll repeats its delivery's file list, which may be megabytes.
	PollsInFlight = 4 << 20
	// InquiryLifetime is how long a target's report is kept for a job's next poll.
	InquiryLifetime = 30 * time.Second
)
