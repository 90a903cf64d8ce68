// Package limits holds every bound on what a caller can make refnudge spend.
package limits

import "time"

const (
	// MaxBody covers GitHub's and GitLab's 25 MB, the largest that any sender documents.
	MaxBody = 25 << 20
	// MaxDiscarded is how much more of a refused body is read, so that its sender
	// gets to see the refusal.
	MaxDiscarded = 2 * MaxBody
	// MaxHeaders is many times what a sender and its proxies add together.
	MaxHeaders = 32 << 10
	// MaxHeaderCount is the same for their number.
	MaxHeaderCount = 200
	// MaxText clips an event's name, id and refs wherever they are logged or kept.
	MaxText = 256
	// MaxCommits are kept of a push, to tell an older commit from a later one.
	MaxCommits = 20

	// WebhookRoom is the memory of the webhook port's unverified and idle connections.
	// It holds two of the largest bodies. Verified requests have as much again.
	WebhookRoom = 64 << 20
	// InternalRoom is the same for the metrics port, and for the status page.
	InternalRoom = 32 << 20
	// Grace is a new caller's time to send its request before newer ones displace it.
	// A longer one would keep every caller waiting in the kernel's queue during a flood.
	Grace = 100 * time.Millisecond
	// ConnectionCost is a connection's stack and buffers. What it sends is added.
	ConnectionCost = 48 << 10
	// HeaderCost is a header's entry in a map.
	HeaderCost = 128
	// ScrapeCost is a page of metrics and its compressor.
	ScrapeCost = 1 << 20
	// SmallRequest covers ordinary pushes. Larger ones compete with each other for
	// room, and are verified and decoded MaxBody at a time.
	SmallRequest = 128 << 10
	// SmallBodiesAtOnce is how much of the others is verified and decoded at a time.
	SmallBodiesAtOnce = 1 << 20
	// CollectAfter is how much of finished large bodies may wait for the collector.
	CollectAfter = 8 << 20

	// HeaderTimeout closes a connection that trickles. Most senders give up after
	// 10 s themselves.
	HeaderTimeout = 10 * time.Second
	// RequestTimeout does the same for a body, and allows the largest 1 MiB a second.
	RequestTimeout = 25 * time.Second
	// ReplyTimeout closes a connection that does not read. It runs from the end
	// of the headers, so it must outlast the slowest body and StoreWait.
	ReplyTimeout = 29 * time.Second
	// Linger is a caller's time to read a reply that came before its request had ended.
	// Closing then resets the connection, and may discard the reply.
	Linger = 500 * time.Millisecond
	// IdleTimeout outlasts Google's load balancer (600 s). Closing first races its
	// next request, which then fails with a 502 that GitHub never retries.
	IdleTimeout = 620 * time.Second

	// WrittenAtOnce is how many Applications of one delivery go to Argo CD without
	// waiting their turn. Its 20 workers are through them in two rounds.
	WrittenAtOnce = 36
	// WaitingPerRepository is how many different deliveries may wait for their turn.
	WaitingPerRepository = 64
	// WaitingCopies may wait with the deliveries that they repeat. So few cannot fill the
	// room of verified requests, even with the longest headers.
	WaitingCopies = 256
	// TargetsPerSecond paces one repository's deliveries, at about a tenth of a core.
	TargetsPerSecond = 100_000
	// RememberedRefs are those whose order of commits is known.
	RememberedRefs = 512
	// RememberedMoves is how much of that order is kept for each.
	RememberedMoves = 128

	// MaxJournal is one replica's share of the ConfigMap, which holds 1 MiB.
	MaxJournal = 512 << 10
	// MaxJournalFiles is the text of an entry's file list. Cut, it still orders but cannot skip.
	MaxJournalFiles = 2 << 10
	// MaxJournalRefs are kept of one event. More than that count as every ref.
	MaxJournalRefs = 20

	// WriteWait is how long a reply waits for the first writes, before it turns to the journal.
	WriteWait = 500 * time.Millisecond
	// StoreWait is how long a reply waits for Kubernetes. Harbor gives up after 3 s.
	StoreWait = 2 * time.Second
	// DrainTimeout bounds finishing requests and writes at shutdown. The chart's
	// grace period allows for it.
	DrainTimeout = 20 * time.Second
	// RequestDrainTimeout is the requests' share, so that one that trickles cannot
	// use up the writes' time.
	RequestDrainTimeout = 10 * time.Second

	// ShownDecisions keeps a reply small enough for a Git host's delivery log.
	ShownDecisions = 50
	// RecentDeliveries are remembered of those that refreshed something.
	RecentDeliveries = 100
	// RecentTargets bounds all of those together, at about 200 bytes each.
	RecentTargets = 100_000
	// RecentNoise bounds each list of what refreshed nothing: the unmatched, the ignored
	// and the rejected. They are kept apart, so that they cannot push the others out.
	RecentNoise = 50
	// RecentRepositories are those whose last delivery is dated.
	RecentRepositories = 10_000
	// LoggedMisses are named in a delivery's log line.
	LoggedMisses = 5
	// LoggedFailures are named in an outcome's.
	LoggedFailures = 20
	// OutcomeWait is how long that line waits for every object to come to rest.
	OutcomeWait = 10 * time.Minute
	// QuestionsAtOnce is how many polls of send --wait are worked on at a time.
	QuestionsAtOnce = 2

	// RejectionLogBurst is enough lines to debug a hook.
	RejectionLogBurst = 20
	// RejectionLogEvery paces those after the burst, so that strangers cannot flood the log.
	RejectionLogEvery = time.Second
)
