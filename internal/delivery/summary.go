package delivery

import (
	"time"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/match"
)

// maxRefs bounds the refs that are shown of one delivery.
const maxRefs = 10

// Summary describes a delivery, in the same words in a reply, in the log, on the
// status page and from explain.
type Summary struct {
	ID       string     `json:"id,omitempty"`
	Received time.Time  `json:"received,omitzero"`
	Hook     string     `json:"hook,omitempty"`
	Sender   string     `json:"sender"`
	Event    event.Kind `json:"event"`
	// SenderID is the id that the sender's own delivery log shows.
	SenderID    string        `json:"delivery,omitempty"`
	Repository  string        `json:"repository,omitempty"`
	Refs        []string      `json:"refs,omitempty"`
	Commit      string        `json:"commit,omitempty"`
	PullRequest event.Request `json:"pullRequest,omitzero"`
	Ignored     string        `json:"ignored,omitempty"`
	Matched     int           `json:"matched"`
	NearMisses  int           `json:"nearMisses"`
}

// Summarise describes it in a bounded amount of text.
func (d *Delivery) Summarise() Summary {
	e := &d.Event
	summary := Summary{
		ID: d.ID, Received: d.Received, Hook: e.Hook, Sender: e.Sender, Event: e.Kind, SenderID: e.ID, Commit: e.Commit(), PullRequest: e.Request,
		Ignored: e.Ignored, Matched: len(d.Targets), NearMisses: d.NearMisses,
	}
	if len(e.Repos) > 0 {
		summary.Repository = limits.Clip(e.Repos[0].String())
	}
	for _, ref := range e.Refs[:min(maxRefs, len(e.Refs))] {
		summary.Refs = append(summary.Refs, limits.Clip(ref.String()))
	}
	return summary
}

// LogFields start each line about the delivery, so that any of them finds all.
func (s *Summary) LogFields() []zap.Field {
	fields := append(make([]zap.Field, 0, 20),
		zap.String("id", s.ID), zap.String("sender", s.Sender), zap.String("event", string(s.Event)), zap.String("delivery", s.SenderID),
		zap.String("repository", s.Repository), zap.Strings("refs", s.Refs), zap.String("commit", s.Commit), zap.Int("matched", s.Matched))
	if s.Hook != "" {
		fields = append(fields, zap.String("hook", s.Hook))
	}
	if s.PullRequest.Number != 0 {
		fields = append(fields, zap.Int("pullRequest", s.PullRequest.Number), zap.String("action", s.PullRequest.Action))
	}
	return fields
}

// Decision is a match or a near miss in words, and how far its request has come.
type Decision struct {
	argocd.Key
	Result Step   `json:"result"`
	Reason string `json:"reason"`
}

// Word puts a decision into words.
func Word(decision match.Decision, result Step) Decision {
	return Decision{decision.Key(), result, decision.Reason()}
}

// Worded returns the delivery's decisions, given the steps of the first targets.
func (d *Delivery) Worded(steps []Step) []Decision {
	worded := make([]Decision, len(d.Decisions))
	for i, decision := range d.Decisions {
		if worded[i] = Word(decision, Skipped); decision.Refresh() {
			worded[i].Result = steps[i]
		}
	}
	return worded
}
