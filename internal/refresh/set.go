package refresh

import (
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/controller"
	"github.com/refnudge/refnudge/internal/delivery"
)

const (
	// writeGap merges a burst of deliveries into one write a second.
	writeGap = time.Second
	// standBy lets the replica that wrote a marker make the next write, if it lives.
	standBy = time.Second
	// settleTime is how long an error must stand. Argo CD clears an old one only after
	// it has removed the annotation, and a passing conflict sets one for a moment.
	settleTime = 3 * time.Second
	// longestReport ends the wait for a set's result. Its marker lives on.
	longestReport = 10 * time.Minute
)

// writesNext reports whether a set's request is being written right now.
func (j *job) writesNext(now time.Time) bool {
	return len(j.wants) > 0 && j.wants[0].urgent && !j.wants[0].asked && j.failures == 0 && !now.Before(j.wroteAt.Add(writeGap))
}

// reviewSet has one want at most, since a set's have no goal to tell them apart.
func (r *Refresher) reviewSet(j *job, set argocd.State, now time.Time) step {
	var wake time.Time
	if len(j.wants) > 0 {
		w := j.wants[0]
		if !w.asked {
			return r.askSet(j, w, set, now)
		}
		wake = r.followSet(j, w, set, now)
	}

	next := r.repeat(j, set, now)
	if gapEnd := j.wroteAt.Add(writeGap); next == (step{}) && now.Before(gapEnd) {
		// The job lives until its next write would need no gap.
		next.wake = gapEnd
	}
	if next.write == nil && !wake.IsZero() && (next.wake.IsZero() || wake.Before(next.wake)) {
		next.wake = wake
	}
	return next
}

func (r *Refresher) askSet(j *job, w *want, set argocd.State, now time.Time) step {
	ask := &write{lane: bulkLane, asks: []*want{w}}
	if w.urgent {
		ask.lane = urgentLane
	}
	ask.patches = []argocd.Patch{*controller.AskSet(set, w.work.delivery.Targets[w.target].HasGit, now)}
	return writeAt(j.wroteAt.Add(writeGap), now, ask)
}

// repeat carries on the sequence that the marker describes.
func (r *Refresher) repeat(j *job, set argocd.State, now time.Time) step {
	if !controller.Owed(set) {
		return step{}
	}
	if j.answered.Version != "" {
		// The pauses run from what the watch shows, and it has yet to catch up.
		return step{wake: j.answeredAt.Add(trustAnswerFor)}
	}
	next := controller.NextForSet(set, j.watched, now)
	if next.Patch == nil {
		return step{waits: true}
	}
	if set.Requests[argocd.OwedAnnotation] != j.ownMarker {
		next.At = next.At.Add(standBy)
	}
	return writeAt(next.At, now, &write{patches: []argocd.Patch{*next.Patch}, lane: repeatLane})
}

// followSet reports what Argo CD makes of a request, and returns when to look again.
func (r *Refresher) followSet(j *job, w *want, set argocd.State, now time.Time) time.Time {
	if !set.Refreshing() {
		r.report(w, delivery.PickedUp, "", set)
	}
	if set.Failure != w.earlierFailure {
		w.earlierFailure = ""
	}
	// A failed generation keeps the annotation, so its sequence does not end.
	ended := !set.Refreshing() && !controller.Owed(set)
	if failing := set.Failure != "" && (ended || w.earlierFailure == ""); !failing {
		w.failingSince = time.Time{}
	} else if w.failingSince.IsZero() {
		w.failingSince = now
	}

	settled, deadline := w.failingSince.Add(settleTime), w.askedAt.Add(longestReport)
	switch {
	case ended && set.Failure == "":
		r.finish(j, w, delivery.Seen, "", set)
	case !w.failingSince.IsZero() && now.Before(settled):
		return settled
	case !w.failingSince.IsZero():
		r.finish(j, w, delivery.Failed, set.Failure, set)
	case now.Before(deadline):
		return deadline
	case set.Failure != "":
		r.finish(j, w, delivery.Failed, set.Failure, set)
	default:
		r.finish(j, w, delivery.GaveUp, "Argo CD has not taken the request: is its ApplicationSet controller running?", set)
	}
	return time.Time{}
}
