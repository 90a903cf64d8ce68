// Package forward passes events on to the refnudges of other clusters, and keeps
// in the journal what they have not taken.
package forward

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/config"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/journal"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/metrics"
	"github.com/refnudge/refnudge/internal/repo"
	"github.com/refnudge/refnudge/internal/scm"
)

// Word says what has come of a delivery at one target. The values are stable.
type Word string

// The words.
const (
	// Delivered got 200.
	Delivered Word = "delivered"
	// Queued is in the journal, and is retried.
	Queued Word = "queued"
	// OutOfScope is about a repository that the target's hook does not take.
	OutOfScope Word = "out_of_scope"
	// Dropped is left to Argo CD's polling.
	Dropped Word = "dropped"
)

// Result is one target's part of a reply.
type Result struct {
	Name   string `json:"name"`
	Result Word   `json:"result"`
	// Outcome and Matched are from the target's own reply.
	Outcome delivery.Answer `json:"outcome,omitempty"`
	Matched int             `json:"matched,omitzero"`
	Error   string          `json:"error,omitempty"`
}

// Idle reports whether it is certain that the delivery affects nothing there.
func (r Result) Idle() bool {
	return r.Result == OutOfScope || r.Outcome == delivery.NoMatch || r.Outcome == delivery.Ignored
}

// Options are a Forwarder's parts.
type Options struct {
	// Targets returns them as last configured.
	Targets func() []config.Target
	Aliases repo.Aliases
	Journal *journal.Journal
	Metrics *metrics.Metrics
	Log     *zap.Logger
}

// Forwarder is safe for concurrent use.
type Forwarder struct {
	Options
	signer *scm.Sender
	// life ends with Run, and with it every request.
	life context.Context //nolint:containedctx // Requests outlive the delivery that starts them.
	end  context.CancelFunc

	// mu guards the links, and all that is in them.
	mu    sync.Mutex
	links map[string]*link
}

// New returns a Forwarder, which retries nothing until it is Run.
func New(options Options) *Forwarder {
	f := &Forwarder{Options: options, links: map[string]*link{}}
	f.signer, _ = scm.All().Named(event.Generic)
	f.life, f.end = context.WithCancel(context.Background())
	return f
}

// next returns the targets that are to hear of an event from here, and its route to them.
// That lists them all, so that none passes it on to another.
func (f *Forwarder) next(e *event.Event) (targets []config.Target, onward event.Route) {
	onward = e.Route
	onward.Hops, onward.Told = onward.Hops+1, slices.Clone(onward.Told)
	if onward.Hops > limits.MaxHops {
		return nil, onward
	}
	names := f.Aliases.Expand(e.Repos)
	for _, target := range f.Targets() {
		// A URL may hold a secret.
		sum := sha256.Sum256([]byte(target.URL))
		digest := base64.RawURLEncoding.EncodeToString(sum[:9])
		if !slices.Contains(e.Route.Told, digest) && (len(target.Repos) == 0 || slices.ContainsFunc(names, target.Repos.Covers)) {
			targets, onward.Told = append(targets, target), append(onward.Told, digest)
		}
	}
	return targets, onward
}

// attempt is a delivery's first try at one target.
type attempt struct {
	link  *link
	entry journal.Entry
	// result has no word while the request runs.
	result  Result
	started bool
	// kept is set if the reply did not wait for that.
	kept    *owed
	version int
}

// Start sends a verified delivery to its targets. The function that it returns waits
// briefly for them, and opens a journal entry for each whose result is Queued.
func (f *Forwarder) Start(d *delivery.Delivery) (results func() []Result) {
	if f == nil || !d.Event.Verified {
		return func() []Result { return nil }
	}
	e := d.Event
	if e.Route.Delivery, e.Route.SenderID = d.ID, e.ID; e.Route.Hops == 0 {
		e.Route.Accepted = d.Received.UnixNano()
	}
	targets, onward := f.next(&e)
	body := sync.OnceValue(func() *scm.Delivery { return f.wrap(e, onward, 0) })
	attempts, answered, awaited := make([]attempt, len(targets)), make(chan struct{}, len(targets)), 0
	deadline := time.After(limits.ForwardWait)

	f.mu.Lock()
	defer f.mu.Unlock()
	for i, target := range targets {
		l := f.linkTo(target)
		attempts[i] = attempt{link: l, entry: journal.Entry{Target: target.Name, ID: d.ID, Received: d.Received, Event: e}}
		if l.sending == limits.ForwardsAtOnce {
			continue
		}
		l.sending++
		attempts[i].started = true
		// No reply waits for a target that is known to be in trouble.
		healthy, to := l.failure == "", l.endpoint
		if healthy {
			awaited++
		}
		go func() {
			if f.conclude(&attempts[i], to.deliver(f.life, body())); healthy {
				answered <- struct{}{}
			}
		}()
	}
	return func() []Result {
		for ; awaited > 0; awaited-- {
			select {
			case <-answered:
			case <-deadline:
				return f.secure(attempts)
			}
		}
		return f.secure(attempts)
	}
}

func (f *Forwarder) wrap(e event.Event, onward event.Route, since int64) *scm.Delivery {
	e.Route = onward
	return f.signer.Wrap(scm.Message{Event: e, Since: since})
}

func (f *Forwarder) conclude(a *attempt, result Result) {
	f.mu.Lock()
	defer f.mu.Unlock()
	a.link.sending--
	a.result = result
	f.note(a.link, result)
	if a.kept != nil {
		f.settle(a.link, a.kept, a.version, result)
	}
}

func (f *Forwarder) secure(attempts []attempt) (results []Result) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i := range attempts {
		a := &attempts[i]
		result := a.result
		if result.Result == "" {
			result = Result{Name: a.entry.Target, Result: Queued, Error: a.link.failure}
		}
		if result.Result == Queued {
			if kept, fresh := f.keep(a.link, a.entry); kept == nil {
				result.Result, result.Error = Dropped, backlogFull
			} else if fresh && a.running() {
				a.kept, a.version, kept.sending = kept, kept.version, true
			}
		}
		results = append(results, result)
	}
	return results
}

func (a *attempt) running() bool { return a.started && a.result.Result == "" }
