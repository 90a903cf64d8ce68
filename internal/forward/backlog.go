package forward

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/config"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/journal"
	"github.com/refnudge/refnudge/internal/kube"
	"github.com/refnudge/refnudge/internal/limits"
)

const backlogFull = "too much is waiting for this target"

// link is all that is known of one target.
type link struct {
	endpoint *endpoint
	// sending counts first tries that are under way.
	sending int
	// failure is the last request's, if it failed.
	failure string

	backlog map[string]*owed
	size    int
	// retrying is set while a goroutine works through the backlog.
	retrying bool
	pause    time.Duration
	retryAt  time.Time

	inquiries map[string]*inquiry
}

// owed is the deliveries for one repository and ref that a target has not taken.
type owed struct {
	// topic is its key in the backlog, which a merge may change in the entry.
	topic   string
	entry   journal.Entry
	release func()
	size    int
	// version counts merges, so that an answer settles only what was sent.
	version int
	sending bool
	triedAt time.Time
	// unsafe counts the target's 202s.
	unsafe int
}

func (f *Forwarder) linkTo(target config.Target) *link {
	l := f.links[target.Name]
	if l == nil {
		l = &link{backlog: map[string]*owed{}, inquiries: map[string]*inquiry{}}
		f.links[target.Name] = l
		f.Metrics.ForwardsPending.WithLabelValues(target.Name)
		// An alert on its increase would miss the first one of a series that starts then.
		f.Metrics.Forwards.WithLabelValues(target.Name, string(Dropped))
	}
	if l.endpoint == nil || !l.endpoint.serves(target) {
		l.endpoint, l.retryAt = newEndpoint(target, f.signer), time.Time{}
	}
	return l
}

// Resume takes over what another replica owed a target.
func (f *Forwarder) Resume(entry journal.Entry) {
	targets := f.Targets()
	f.mu.Lock()
	defer f.mu.Unlock()
	if i := slices.IndexFunc(targets, func(t config.Target) bool { return t.Name == entry.Target }); i >= 0 {
		f.keep(f.linkTo(targets[i]), entry)
	}
}

// Unfinished says what would be lost if the journal did not hold it.
func (f *Forwarder) Unfinished() error {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for name, l := range f.links {
		if len(l.backlog) > 0 {
			return fmt.Errorf("the target %s has not taken %d deliveries", name, len(l.backlog))
		}
	}
	return nil
}

// keep merges an entry into the backlog, or returns nil if there is no room. A target
// may take as much as it leaves free, so those that are down never crowd out another.
func (f *Forwarder) keep(l *link, entry journal.Entry) (o *owed, fresh bool) {
	entry = entry.Bounded()
	topic, free := entry.Topic(), limits.MaxBacklog
	for _, other := range f.links {
		free -= other.size
	}
	if o = l.backlog[topic]; o == nil {
		o, fresh = &owed{topic: topic, release: func() {}}, true
	} else {
		entry = entry.After(o.entry)
	}
	if 8*(l.size+limits.MaxJournalFiles) > free {
		// File lists take most of the room, and without one more is refreshed.
		entry.Event.Files, entry.Event.AllFiles = nil, false
	}
	size := len(kube.JSON(entry))
	if growth := size - o.size; growth > 0 && (growth > free || (fresh && l.size > free) || l.exceedsShare(entry.Event.Hook, growth)) {
		f.drop(entry, backlogFull)
		return nil, false
	}

	earlier := o.release
	l.size += size - o.size
	o.entry, o.release, o.size, o.unsafe = entry, f.Journal.Open(entry), size, 0
	o.version++
	earlier()
	l.backlog[topic] = o
	f.Metrics.ForwardsPending.WithLabelValues(entry.Target).Set(float64(len(l.backlog)))
	return o, fresh
}

// exceedsShare keeps one team from taking the room of all.
func (l *link) exceedsShare(hook string, growth int) bool {
	if hook == "" {
		return false
	}
	for _, o := range l.backlog {
		if o.entry.Event.Hook == hook {
			growth += o.size
		}
	}
	return growth > limits.MaxBacklog/limits.HookShares
}

func (f *Forwarder) drop(entry journal.Entry, reason string) {
	f.Metrics.Forwards.WithLabelValues(entry.Target, string(Dropped)).Inc()
	f.Log.Error("giving up on forwarding a delivery; Argo CD's polling is all that is left",
		zap.String("target", entry.Target), zap.String("id", entry.ID), zap.String("reason", reason))
}

func (f *Forwarder) remove(l *link, o *owed) {
	if l.backlog[o.topic] == o {
		delete(l.backlog, o.topic)
		l.size -= o.size
		o.release()
		f.Metrics.ForwardsPending.WithLabelValues(o.entry.Target).Set(float64(len(l.backlog)))
	}
}

// note counts an answer, and logs each change of the target's health once.
func (f *Forwarder) note(l *link, result Result) {
	f.Metrics.Forwards.WithLabelValues(result.Name, string(result.Result)).Inc()
	switch {
	case result.Error == "" && l.failure != "":
		l.pause, l.retryAt = 0, time.Time{}
		f.Log.Info("a target works again", zap.String("target", result.Name))
	case result.Error != "" && l.failure == "":
		f.Log.Warn("a target does not take deliveries, so they are kept and retried", zap.String("target", result.Name), zap.String("error", result.Error))
	}
	l.failure = result.Error
}

// settle applies the answer to a request that held o as it was at that version.
func (f *Forwarder) settle(l *link, o *owed, version int, result Result) {
	o.sending, o.triedAt = false, time.Now()
	if o.version != version {
		return
	}
	if result.Outcome == delivery.Accepted {
		o.unsafe++
	}
	switch {
	case result.Result != Queued, o.unsafe == limits.UnsafeAnswers:
		f.remove(l, o)
	case time.Since(o.entry.Received) > limits.ForwardLifetime:
		f.drop(o.entry, result.Error)
		f.remove(l, o)
	}
}

// Run retries what is owed, and follows the configuration, until ctx ends.
func (f *Forwarder) Run(ctx context.Context) {
	defer f.end()
	for ticks := time.Tick(limits.FirstRetry); ; {
		select {
		case <-ticks:
			f.review()
		case <-ctx.Done():
			return
		}
	}
}

func (f *Forwarder) review() {
	targets := f.Targets()
	f.mu.Lock()
	defer f.mu.Unlock()
	removed := maps.Clone(f.links)
	for _, target := range targets {
		delete(removed, target.Name)
		l := f.linkTo(target)
		maps.DeleteFunc(l.inquiries, func(_ string, q *inquiry) bool { return time.Since(q.askedAt) > limits.InquiryLifetime })
		if !l.retrying && len(l.backlog) > 0 && !time.Now().Before(l.retryAt) {
			l.retrying = true
			go f.retry(l)
		}
	}
	for name, l := range removed {
		for _, o := range l.backlog {
			f.remove(l, o)
		}
		// A delivery under way may still add to it, so the link itself stays.
		clear(l.inquiries)
		f.Metrics.ForwardsPending.DeleteLabelValues(name)
	}
}

// retry sends a backlog one entry at a time, until it is empty or a request fails.
func (f *Forwarder) retry(l *link) {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer func() { l.retrying = false }()
	for o := l.longestUntried(); o != nil; o = l.longestUntried() {
		e, version, to := o.entry.Event, o.version, l.endpoint
		o.sending = true
		f.mu.Unlock()
		_, onward := f.next(&e)
		result := to.deliver(f.life, f.wrap(e, onward, 0))
		f.mu.Lock()
		f.note(l, result)
		f.settle(l, o, version, result)
		if result.Result == Queued {
			l.pause = min(max(2*l.pause, limits.FirstRetry), limits.SlowestRetry)
			l.retryAt = time.Now().Add(l.pause)
			return
		}
	}
}

// longestUntried takes turns, so that an entry that is always refused blocks no other.
func (l *link) longestUntried() (next *owed) {
	for _, o := range l.backlog {
		if !o.sending && (next == nil || o.triedAt.Before(next.triedAt)) {
			next = o
		}
	}
	return next
}
