package refresh

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/kube"
	"github.com/refnudge/refnudge/internal/limits"
)

const (
	// An outage is retried for as long as it lasts.
	firstRetry, slowestRetry = 10 * time.Millisecond, 5 * time.Second
	// promptRetry is what a new delivery cuts that back-off down to.
	promptRetry = 500 * time.Millisecond
	// A refusal ends only when someone changes a policy, so it is retried seldom, and
	// given up after about half an hour.
	firstRefusalRetry, slowestRefusalRetry = 10 * time.Second, 5 * time.Minute
	maxRefusals                            = 10
)

// Run makes the writes until ctx ends.
func (r *Refresher) Run(ctx context.Context) {
	var running sync.WaitGroup
	for _, in := range r.lanes {
		context.AfterFunc(ctx, in.keys.ShutDown)
		running.Go(func() { r.runLane(ctx, in, &running) })
	}
	running.Wait()
}

func (r *Refresher) runLane(ctx context.Context, in *lane, running *sync.WaitGroup) {
	for {
		// The slot comes first, so that the key is the one that is next when there is room.
		in.slots <- struct{}{}
		key, stopped := in.keys.Get()
		if stopped {
			return
		}
		in.keys.Done(key)
		// The write is planned afresh after the wait for the pace, which may have been long.
		if r.claim(key, false) == nil || r.pace.Wait(ctx) != nil {
			<-in.slots
			continue
		}
		running.Go(func() {
			defer func() { <-in.slots }()
			if due := r.claim(key, true); due != nil {
				r.write(ctx, key, due, in.timeout)
			}
		})
	}
}

// claim returns the write that an object is due. If take is set, no other is
// planned until its result is in.
func (r *Refresher) claim(key argocd.Key, take bool) (due *write) {
	r.update(func(now time.Time) {
		if j := r.jobs[key]; j != nil {
			due = r.review(j, now)
			j.writing = j.writing || (take && due != nil)
		}
	})
	return due
}

func (r *Refresher) write(ctx context.Context, key argocd.Key, due *write, timeout time.Duration) {
	var (
		answered argocd.State
		err      error
	)
	for i := 0; i < len(due.patches) && err == nil; i++ {
		attempt, cancel := context.WithTimeout(ctx, timeout)
		answered, err = r.API.Patch(attempt, key, due.patches[i])
		cancel()
	}

	r.update(func(now time.Time) {
		j := r.jobs[key]
		j.writing = false
		if answered.Version != "" {
			j.answered, j.answeredAt = answered, now
		}
		result := "stored"
		if err == nil {
			r.noteStored(j, due, answered, now)
		} else {
			result = r.noteFailed(j, due, err, now)
		}
		r.Metrics.Refreshes.WithLabelValues(string(key.Kind), result).Inc()
		r.touch(j)
		r.open(&j.followers)
	})
}

func (r *Refresher) noteStored(j *job, done *write, left argocd.State, now time.Time) {
	j.wroteAt, j.failures, j.refused = now, 0, false
	switch {
	case j.key.Kind == argocd.ApplicationSet:
		j.ownMarker = left.Requests[argocd.OwedAnnotation]
	case len(done.asks) > 0:
		j.askedAt = now
	default:
		r.putOffReminder(j, now)
	}
	for _, w := range done.asks {
		if !slices.Contains(j.wants, w) {
			continue
		}
		w.asked, w.askedAt = true, now
		w.requests++
		r.report(w, delivery.Stored, "", left)
		w.stopAwaiting()
		if j.key.Kind == argocd.ApplicationSet {
			// From here on the set itself says what it is owed.
			w.close()
		}
	}
}

// noteFailed returns the result's label.
func (r *Refresher) noteFailed(j *job, tried *write, err error, now time.Time) string {
	switch {
	case errors.Is(err, argocd.ErrOutdated):
		// The answer has the state to plan by.
		j.failures, j.refused = 0, false
		return "conflict"
	case apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err):
		// An unexpected 404 is about the path, as from an API server that is still starting.
		j.gone = true
		return "gone"
	}

	if refused := kube.IsRefusal(err); refused != j.refused {
		j.failures, j.refused = 0, refused
	}
	pause := min(firstRetry<<min(j.failures, 10), slowestRetry)
	if j.refused {
		pause = min(firstRefusalRetry<<min(j.failures, 10), slowestRefusalRetry)
	}
	j.failures++
	j.retryAt = now.Add(pause)
	if _, answered := errors.AsType[*apierrors.StatusError](err); answered || errors.Is(err, context.DeadlineExceeded) {
		// The fault may be this object's alone. In an outage the others would fail too.
		r.feed.giveRoom(j)
	}

	r.Log.Error("cannot write a refresh; retrying", zap.Stringer("object", j.key), zap.Error(err), zap.Duration("seconds", pause))
	detail := limits.Clip(err.Error())
	for _, w := range tried.asks {
		if slices.Contains(j.wants, w) {
			r.report(w, w.step, detail, argocd.State{})
		}
	}
	if j.refused && j.failures >= maxRefusals {
		r.finishAll(j, delivery.GaveUp, "Kubernetes refuses the write: "+detail, argocd.State{})
	}
	return "error"
}
