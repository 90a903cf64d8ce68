package refresh

import (
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/controller"
)

// job is all the work for one object. Refresher.mu guards it.
type job struct {
	key   argocd.Key
	wants []*want
	timer *time.Timer
	// waitsAt is the gate that will next wake it.
	waitsAt *gate
	// counted is set while the queue's depth includes it.
	counted bool

	writing bool
	wroteAt time.Time
	// failures counts the writes that failed in a row, and refused is set if
	// Kubernetes turned the last one down.
	failures int
	refused  bool
	retryAt  time.Time
	gone     bool
	// answered is the API server's last answer, which may be ahead of the watch.
	answered   argocd.State
	answeredAt time.Time

	setJob
	applicationJob
}

type setJob struct {
	watched controller.Watched
	// ownMarker is the last refnudge/owed that this replica wrote.
	ownMarker string
	// followers are the set's Applications that wait for its write.
	followers gate
}

type applicationJob struct {
	// askedAt is when this replica wrote the request that Argo CD has yet to serve.
	askedAt  time.Time
	standing standing
	turn     turn
	rollout  *rollout
	step     int
}

// step is what a job does next: write, wake at a time, or wait for a change.
type step struct {
	write *write
	wake  time.Time
	// waits keeps a job that has no wants.
	waits bool
	// follows is set while an Application waits only for its set's write.
	follows bool
}

// write is the patches to apply, in order.
type write struct {
	patches []argocd.Patch
	lane    laneName
	// asks are the wants for which it is a request. A reminder or a repeat has none.
	asks []*want
}

func writeAt(due, now time.Time, next *write) step {
	if now.Before(due) {
		return step{wake: due}
	}
	return step{write: next}
}

// gate is something that jobs wait for, in the order that they came.
type gate struct{ jobs []*job }

func (g *gate) add(j *job) {
	if j.waitsAt != g {
		j.waitsAt, g.jobs = g, append(g.jobs, j)
	}
}

// takeFirst returns nil if none waits any more.
func (g *gate) takeFirst() *job {
	for len(g.jobs) > 0 {
		j := g.jobs[0]
		if g.jobs = g.jobs[1:]; j.waitsAt == g {
			j.waitsAt = nil
			return j
		}
	}
	g.jobs = nil
	return nil
}

func (r *Refresher) open(g *gate) {
	for j := g.takeFirst(); j != nil; j = g.takeFirst() {
		r.touch(j)
	}
}

// maxTries bounds how often Argo CD is asked again. Their pauses add up to five minutes.
const maxTries = 14

// pauseBefore is the back-off for asking Argo CD again, by the tries so far.
func pauseBefore(try int) time.Duration { return min(time.Second<<min(try, 5), 30*time.Second) }
