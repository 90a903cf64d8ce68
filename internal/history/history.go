// Package history remembers this replica's recent deliveries, and what came of them.
// It only listens.
package history

import (
	"slices"
	"sync"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/match"
)

// History is safe for concurrent use.
type History struct {
	mu         sync.Mutex
	records    []*record
	rejections []Rejection
	// unfinished are the remembered targets that may have further steps.
	unfinished map[argocd.Key][]*progress
}

// New returns an empty History.
func New() *History { return &History{unfinished: map[argocd.Key][]*progress{}} }

// Rejection is a request that was refused. It holds nothing that the caller wrote.
type Rejection struct {
	Received time.Time `json:"received"`
	Remote   string    `json:"remote"`
	Sender   string    `json:"sender"`
	Status   int       `json:"status"`
	Code     string    `json:"code"`
	Message  string    `json:"message"`
}

// record is one accepted delivery.
type record struct {
	id       string
	received time.Time
	summary  Summary
	// decisions start with the refreshes, whose progress is at the same index.
	decisions []match.Decision
	progress  []progress
	// outcome is what the sender was told.
	outcome string
}

// progress is one delivery's refresh of one object.
type progress struct {
	of                *record
	step              delivery.Step
	merged            bool
	detail            string
	storedAt, takenAt time.Time
}

// Reject remembers a refused request.
func (h *History) Reject(rejection Rejection) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.rejections = append(h.rejections, rejection)
	h.rejections = h.rejections[max(0, len(h.rejections)-limits.RecentRejections):]
}

// Begin remembers a delivery, before any of its transitions.
func (h *History) Begin(d *delivery.Delivery) {
	added := &record{id: d.ID, received: d.Received, summary: Summarise(d), decisions: d.Decisions}
	added.progress = slices.Repeat([]progress{{of: added, step: delivery.Waiting}}, min(len(d.Targets), len(d.Decisions)))
	if d.Resumed {
		added.outcome = "resumed"
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	for i := range added.progress {
		key := added.decisions[i].Key()
		h.unfinished[key] = append(h.unfinished[key], &added.progress[i])
	}
	h.records = append(h.records, added)
	if len(h.records) > limits.RecentDeliveries {
		oldest := h.records[0]
		h.records[0], h.records = nil, h.records[1:]
		for i := range oldest.progress {
			h.forget(oldest.decisions[i].Key(), func(p *progress) bool { return p.of == oldest })
		}
	}
}

// Replied notes what the sender was told.
func (h *History) Replied(d *delivery.Delivery, outcome string, steps []delivery.Step) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range slices.Backward(h.records) {
		if r.id == d.ID {
			r.outcome = outcome
			for i, step := range steps {
				if step == delivery.WouldRefresh {
					r.progress[i].step = step
				}
			}
			return
		}
	}
}

// Note takes a transition.
func (h *History) Note(t delivery.Transition) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.forget(t.Key(), func(p *progress) bool {
		if p.merged || p.of.id == t.Delivery.ID {
			p.advance(t)
		}
		return p.step.Final()
	})
}

func (p *progress) advance(t delivery.Transition) {
	switch {
	case t.Step == delivery.Merged:
		p.merged = true
		return
	case t.Step == delivery.Stored && p.storedAt.IsZero():
		p.storedAt = time.Now()
	case t.Step == delivery.PickedUp:
		p.takenAt = time.Now()
	}
	p.step, p.detail = t.Step, t.Detail
}

func (h *History) forget(key argocd.Key, done func(*progress) bool) {
	if left := slices.DeleteFunc(h.unfinished[key], done); len(left) > 0 {
		h.unfinished[key] = left
	} else {
		delete(h.unfinished, key)
	}
}
