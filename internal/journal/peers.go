package journal

import (
	"slices"
	"strings"
	"time"

	"github.com/refnudge/refnudge/internal/event"
)

// Announce lists this replica for the others, until it stops.
func (j *Journal) Announce(own Peer) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.peer, j.stale = own, true
}

// Peers are the other replicas by name, with any that died in the last minutes.
func (j *Journal) Peers() (peers []Peer) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, o := range j.others {
		if o.page.Peer.Address != "" {
			peers = append(peers, o.page.Peer)
		}
	}
	slices.SortFunc(peers, func(a, b Peer) int { return strings.Compare(a.Name+a.Address, b.Name+b.Address) })
	return peers
}

// Finished reports whether it was known, at some time after since, that no replica
// had work left for a delivery like e.
func (j *Journal) Finished(e *event.Event, since time.Time) bool {
	topic := new(Entry{Event: *e}.Bounded()).Topic()
	like := func(entry Entry) bool { return entry.Topic() == topic }

	j.mu.Lock()
	defer j.mu.Unlock()
	if own := j.entries[topic]; own != nil && own.holders > 0 {
		return false
	}
	for _, o := range j.others {
		if slices.ContainsFunc(o.page.Entries, like) {
			return false
		}
	}
	return j.readAt.After(since)
}
