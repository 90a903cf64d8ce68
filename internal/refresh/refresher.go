// Package refresh gets a delivery's refreshes to Argo CD, what changed first, and
// asks again until each shows a result. docs/guarantees.md describes the whole.
package refresh

import (
	"context"
	"maps"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/controller"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/metrics"
)

// API is the part of Kubernetes that a Refresher writes to.
type API interface {
	Patch(context.Context, argocd.Key, argocd.Patch) (argocd.State, error)
}

// Options are a Refresher's parts.
type Options struct {
	API             API
	Cache           *argocd.Cache
	WritesPerSecond int
	// Report is told of every transition, in order. It must not call the Refresher.
	Report  func(delivery.Transition)
	Metrics *metrics.Metrics
	Log     *zap.Logger
}

// Refresher keeps one job for each object that needs anything, however many
// deliveries ask for it.
type Refresher struct {
	Options
	lanes [laneCount]*lane
	pace  *rate.Limiter

	mu   sync.Mutex
	jobs map[argocd.Key]*job
	// stale are the jobs to review before the lock is given up.
	stale    []*job
	feed     feed
	lineages lineages
	rollouts map[argocd.Key]*rollout
	// holding are the holds that have not ended.
	holding map[*hold]struct{}
	// drainBegan is set once nothing may wait any longer.
	drainBegan time.Time
}

// New returns a Refresher. The cache must notify its Observe.
func New(options Options) *Refresher {
	return &Refresher{
		Options:  options,
		lanes:    newLanes(),
		pace:     rate.NewLimiter(rate.Limit(options.WritesPerSecond), options.WritesPerSecond),
		jobs:     map[argocd.Key]*job{},
		feed:     newFeed(),
		lineages: newLineages(),
		rollouts: map[argocd.Key]*rollout{},
		holding:  map[*hold]struct{}{},
	}
}

// Observe moves the work on as objects change.
func (r *Refresher) Observe(change argocd.Change) {
	r.update(func(now time.Time) {
		if key, disturbs := controller.Disturbs(change); disturbs && r.jobs[key] != nil {
			r.jobs[key].watched.Disturbed = now
		}

		j := r.jobs[change.Key]
		if j == nil && controller.Owed(change.State) {
			// Every replica follows every marker, so that any can finish it.
			j = r.jobFor(change.Key)
		}
		if j == nil {
			r.noteSynced(change.State)
			return
		}
		if !maps.Equal(change.Before.Requests, change.Requests) {
			j.watched.Removed = now
		}
		r.touch(j)
	})
}

// update makes a change under the lock, and then reviews each job that it touched,
// those that their reviews touch, and those for which the feed has room.
func (r *Refresher) update(change func(now time.Time)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	change(now)
	for {
		r.touch(r.feed.admit(len(r.holding) > 0)...)
		stale := r.stale
		if r.stale = nil; len(stale) == 0 {
			return
		}
		for _, j := range stale {
			if due := r.review(j, now); due != nil {
				r.lanes[due.lane].keys.Add(j.key)
			}
		}
	}
}

func (r *Refresher) touch(jobs ...*job) { r.stale = append(r.stale, jobs...) }

// review ends the wants that an object now meets, and returns the write that is due.
// If there is none, it has the job woken in time, or ends it.
func (r *Refresher) review(j *job, now time.Time) *write {
	if j.writing || r.jobs[j.key] != j {
		return nil
	}
	var (
		next          step
		state, exists = r.stateOf(j)
	)
	switch {
	case !exists || j.gone:
		r.finishAll(j, delivery.Gone, "", state)
	case state.Paused:
		r.finishAll(j, delivery.Skipped, "it has the skip-reconcile annotation", state)
	case j.key.Kind == argocd.ApplicationSet:
		next = r.reviewSet(j, state, now)
	default:
		next = r.reviewApplication(j, state, now)
	}
	if next.write != nil && j.failures > 0 {
		next.write.lane = retryLane
		next = writeAt(j.retryAt, now, next.write)
	}

	r.announce(j, next, state)
	switch {
	case !next.wake.IsZero():
		r.wakeAt(j, next.wake.Sub(now))
	case next == step{} && len(j.wants) == 0:
		r.end(j, state)
	}
	return next.write
}

func (r *Refresher) wakeAt(j *job, after time.Duration) {
	if j.timer == nil {
		j.timer = r.after(after, func(time.Time) { r.touch(j) })
	} else {
		j.timer.Reset(after)
	}
}

func (r *Refresher) after(wait time.Duration, change func(now time.Time)) *time.Timer {
	return time.AfterFunc(wait, func() { r.update(change) })
}

func (r *Refresher) jobFor(key argocd.Key) *job {
	j, ok := r.jobs[key]
	if !ok {
		j = &job{key: key}
		j.watched.Removed = time.Now()
		r.jobs[key] = j
	}
	return j
}

func (r *Refresher) end(j *job, state argocd.State) {
	delete(r.jobs, j.key)
	if j.timer != nil {
		j.timer.Stop()
	}
	r.feed.leave(j)
	r.leaveRollout(j)
	r.open(&j.followers)
	state.Key = j.key
	r.noteSynced(state)
}

// trustAnswerFor keeps a restored etcd, whose versions run backwards, from leaving
// a job ahead of the watch for ever.
const trustAnswerFor = time.Minute

// stateOf is the later of what the watch and the API server last said.
func (r *Refresher) stateOf(j *job) (argocd.State, bool) {
	watched, exists := r.Cache.Get(j.key)
	if exists && j.answered.NewerThan(watched) && time.Since(j.answeredAt) < trustAnswerFor {
		return j.answered, true
	}
	j.answered = argocd.State{}
	return watched, exists
}
