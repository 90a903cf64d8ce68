package history

import (
	"slices"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/match"
)

// maxRefs bounds the refs that are shown of one delivery.
const maxRefs = 10

// Summary describes a delivery, in the same words in a reply, on the status page
// and from explain.
type Summary struct {
	Sender     string     `json:"sender"`
	Event      event.Kind `json:"event"`
	ID         string     `json:"delivery,omitempty"`
	Repository string     `json:"repository,omitempty"`
	Refs       []string   `json:"refs,omitempty"`
	Commit     string     `json:"commit,omitempty"`
	Ignored    string     `json:"ignored,omitempty"`
	Matched    int        `json:"matched"`
	NearMisses int        `json:"nearMisses"`
}

// Summarise describes an event in a bounded amount of text.
func Summarise(d *delivery.Delivery) Summary {
	e := &d.Event
	summary := Summary{
		Sender: e.Sender, Event: e.Kind, ID: e.ID, Commit: e.Commit(), Ignored: e.Ignored,
		Matched: len(d.Targets), NearMisses: d.NearMisses,
	}
	if len(e.Repos) > 0 {
		summary.Repository = limits.Clip(e.Repos[0].String())
	}
	for _, ref := range e.Refs[:min(maxRefs, len(e.Refs))] {
		summary.Refs = append(summary.Refs, limits.Clip(ref.String()))
	}
	return summary
}

// Decision is a match or a near miss in words, and what came of it.
type Decision struct {
	argocd.Key
	Result delivery.Step `json:"result"`
	Reason string        `json:"reason"`
	// StoredMillis runs from the delivery to the write, and PickedUpMillis from
	// the write to Argo CD's removal of the annotation.
	StoredMillis   int64 `json:"storedAfterMs,omitempty"`
	PickedUpMillis int64 `json:"pickedUpAfterMs,omitempty"`
	// Error is from Kubernetes while Pending, and from Argo CD after that.
	Error string `json:"error,omitempty"`
}

// Word puts decisions into words. results are those of the refreshes among them.
func Word(decisions []match.Decision, results []delivery.Step) []Decision {
	worded := make([]Decision, len(decisions))
	for i, decision := range decisions {
		worded[i] = Decision{Key: decision.Key(), Result: delivery.Skipped, Reason: decision.Reason()}
		if decision.Refresh() {
			worded[i].Result = results[i]
		}
	}
	return worded
}

// Delivery is a Record as it now stands.
type Delivery struct {
	Received time.Time `json:"received"`
	// Outcome is empty until the reply is sent.
	Outcome string `json:"outcome"`
	Summary
	Decisions []Decision `json:"decisions"`
}

// Recent returns the deliveries and the rejections, newest first.
func (h *History) Recent() ([]Delivery, []Rejection) {
	h.mu.Lock()
	defer h.mu.Unlock()
	deliveries := make([]Delivery, 0, len(h.records))
	for _, r := range slices.Backward(h.records) {
		decisions := Word(r.decisions, make([]delivery.Step, len(r.progress)))
		for i := range r.progress {
			r.progress[i].describe(&decisions[i])
		}
		deliveries = append(deliveries, Delivery{r.received, r.outcome, r.summary, decisions})
	}
	rejections := append([]Rejection{}, h.rejections...)
	slices.Reverse(rejections)
	return deliveries, rejections
}

func (p *progress) describe(decision *Decision) {
	decision.Result, decision.Error = p.step, p.detail
	if !p.storedAt.IsZero() {
		decision.StoredMillis = millis(p.of.received, p.storedAt)
		if !p.takenAt.IsZero() {
			decision.PickedUpMillis = millis(p.storedAt, p.takenAt)
		}
	}
}

// millis is at least 1, because zero is left out of the JSON.
func millis(from, to time.Time) int64 { return max(1, to.Sub(from).Milliseconds()) }
