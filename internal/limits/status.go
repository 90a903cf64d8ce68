package limits

import "time"

const (
	// PeerTimeout is how long the status page waits for another replica.
	PeerTimeout = 2 * time.Second
	// MaxPeerAnswer holds every remembered delivery, with an error for each object shown.
	MaxPeerAnswer = 16 << 20
	// PeerClockSkew is how far a signed request's time may be from the replica's own.
	PeerClockSkew = time.Minute
	// ListedObjects are shown under a delivery in the status page's list.
	ListedObjects = 3
	// DetailedObjects are shown on a delivery's own page.
	DetailedObjects = 500
	// ListedRepositories bounds the page's lists of what is indexed.
	ListedRepositories = 1000
)
