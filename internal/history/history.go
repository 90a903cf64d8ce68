// Package history remembers this replica's recent deliveries, and follows what comes
// of them. It only listens.
package history

import (
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/repo"
)

// Options are a History's parts.
type Options struct {
	Cache   *argocd.Cache
	Aliases repo.Aliases
	// Concluded is told once of each delivery that refreshed something: when every
	// object is at rest, or it will be followed no longer.
	Concluded func(Delivery)
}

// History is safe for concurrent use. The cache must notify its Observe.
type History struct {
	Options

	mu sync.Mutex
	// What refreshed nothing is kept apart, so that it pushes out nothing that did.
	matched, unmatched, ignored []*record
	// targets counts the rows of all records.
	targets int
	// following are the rows whose outcome may still change.
	following map[argocd.Key][]*row
	heard     *simplelru.LRU[repo.ID, time.Time]
}

// record is one accepted delivery or, if it was ignored, the last of several alike.
type record struct {
	*delivery.Delivery
	count int
	// reply is the outcome that the sender was told.
	reply delivery.Answer
	rows  []row
	// restless counts the rows that are not at rest.
	restless int
	// movedAt is when Argo CD last did anything for it.
	movedAt time.Time
	// deadline is nil once it has been concluded.
	deadline *time.Timer
}

// New returns an empty History.
func New(options Options) *History {
	// It fails only for a size that is not positive.
	heard, _ := simplelru.NewLRU[repo.ID, time.Time](limits.RecentRepositories, nil)
	return &History{Options: options, following: map[argocd.Key][]*row{}, heard: heard}
}

// Begin remembers a delivery, before any of its transitions.
func (h *History) Begin(d *delivery.Delivery) {
	added := &record{Delivery: d, count: 1, movedAt: time.Now()}
	if d.Resumed {
		added.reply = delivery.Resumed
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	for _, id := range h.Aliases.Expand(d.Event.Repos) {
		h.heard.Add(id, d.Received)
	}
	switch {
	case d.Event.Ignored != "":
		h.ignored = slices.DeleteFunc(h.ignored, func(earlier *record) bool {
			alike := earlier.Event.Hook == d.Event.Hook && earlier.Event.Sender == d.Event.Sender && earlier.Event.Ignored == d.Event.Ignored
			if alike {
				added.count += earlier.count
			}
			return alike
		})
		h.ignored = appendNoise(h.ignored, added)
	case len(d.Targets) == 0:
		h.unmatched = appendNoise(h.unmatched, added)
	default:
		h.follow(added)
	}
}

func appendNoise(records []*record, added *record) []*record {
	if len(records) == limits.RecentNoise {
		records = slices.Delete(records, 0, 1)
	}
	return append(records, added)
}

// Replied notes what the sender was told.
func (h *History) Replied(d *delivery.Delivery, outcome delivery.Answer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if r := h.recordOf(d); r != nil {
		r.reply = outcome
	}
}

func (h *History) recordOf(d *delivery.Delivery) *record {
	for _, records := range [][]*record{h.matched, h.unmatched, h.ignored} {
		for _, r := range slices.Backward(records) {
			if r.Delivery == d {
				return r
			}
		}
	}
	return nil
}

// Heard returns when a delivery last named a repository that id covers, if one has.
func (h *History) Heard(id repo.ID) (last time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !id.IsPattern() {
		last, _ = h.heard.Peek(id)
		return last
	}
	// The keys are in the order in which they were heard.
	for _, heard := range slices.Backward(h.heard.Keys()) {
		if id.Covers(heard) {
			last, _ = h.heard.Peek(heard)
			break
		}
	}
	return last
}

// Close concludes every delivery as it stands, so that the log has a line for each.
func (h *History) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range h.matched {
		h.conclude(r)
	}
}

func (h *History) conclude(r *record) {
	if r.deadline != nil {
		r.deadline.Stop()
		r.deadline = nil
		h.Concluded(r.view(nil, limits.LoggedFailures))
	}
}
