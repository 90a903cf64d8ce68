package journal

import (
	"slices"
	"strings"
	"time"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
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
	// Any other delivery for the ref may have taken this one's work over, whoever sent it.
	like := func(entry Entry) bool { return entry.Target == "" && overlap(&entry.Event, e) }

	j.mu.Lock()
	defer j.mu.Unlock()
	for _, own := range j.entries {
		if own.holders > 0 && like(own.Entry) {
			return false
		}
	}
	for _, o := range j.others {
		if slices.ContainsFunc(o.page.Entries, like) {
			return false
		}
	}
	return j.readAt.After(since)
}

// overlap reports whether two events may be about one ref of one repository.
func overlap(a, b *event.Event) bool {
	shared := func(ref event.Ref) bool {
		return slices.ContainsFunc(b.Refs, func(other event.Ref) bool {
			return ref.Name == other.Name || ref.Type == event.EveryRef || other.Type == event.EveryRef
		})
	}
	return slices.ContainsFunc(a.Repos, func(id repo.ID) bool { return slices.Contains(b.Repos, id) }) &&
		(len(a.Refs) == 0 || len(b.Refs) == 0 || slices.ContainsFunc(a.Refs, shared))
}
