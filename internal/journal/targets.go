package journal

import (
	"maps"
	"time"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
)

// settling lets each of a target's replicas read in its own journal what one has just taken.
const settling = readEvery + time.Second

// sighting is an entry for a target, as it was last seen in any replica's page.
type sighting struct {
	accepted int64
	at       time.Time
}

// Forwarded reports whether it is known that no replica still owes a target the
// delivery of e that was accepted at that time.
func (j *Journal) Forwarded(target string, e *event.Event, accepted time.Time) bool {
	topic := new(Entry{Target: target, Event: *e}.Bounded()).Topic()

	j.mu.Lock()
	defer j.mu.Unlock()
	if own := j.entries[topic]; own != nil && own.holders > 0 && own.Event.Route.Accepted <= accepted.UnixNano() {
		return false
	}
	if seen, ok := j.sighted[topic]; ok && seen.accepted <= accepted.UnixNano() {
		return false
	}
	return j.readAt.After(accepted.Add(limits.StoreWait + limits.WriteWait))
}

// sight notes the targets' entries in some pages. The caller holds j.mu.
func (j *Journal) sight(pages map[string]*other) {
	for _, o := range pages {
		for i := range o.page.Entries {
			j.sightEntry(&o.page.Entries[i])
		}
	}
}

func (j *Journal) sightEntry(e *Entry) {
	if e.Target == "" {
		return
	}
	topic := e.Topic()
	if seen, ok := j.sighted[topic]; !ok || e.Event.Route.Accepted <= seen.accepted {
		j.sighted[topic] = sighting{e.Event.Route.Accepted, time.Now()}
	}
}

func (j *Journal) forgetSettled() {
	maps.DeleteFunc(j.sighted, func(_ string, seen sighting) bool { return time.Since(seen.at) > settling })
}
