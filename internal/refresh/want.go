package refresh

import (
	"slices"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/controller"
	"github.com/refnudge/refnudge/internal/delivery"
)

// want is what one delivery needs of one object.
type want struct {
	work *Work
	// target is the index in the delivery's Targets.
	target  int
	request controller.Request
	// goal is nil where no commit can be compared, so that only the removal of the
	// annotation tells that the request was served.
	goal *goal

	// urgent goes at once. Otherwise it waits at hold, and then in the feed, where
	// changed goes first.
	urgent, changed bool
	hold            *hold

	step delivery.Step
	// asked is set while Argo CD has a request that was written after the delivery.
	asked   bool
	askedAt time.Time
	// requests counts those written, and served those that Argo CD then removed.
	requests, served int
	// notBefore is the end of the back-off after a request that had no result.
	notBefore time.Time
	// earlierFailure is an error from before the delivery, which says nothing of it.
	earlierFailure string
	failingSince   time.Time

	// awaited is set while the reply waits for it, and open while the journal must keep it.
	awaited, open bool
}

// add gives a job a want, in place of an earlier one that it covers. So a job has
// one for each ref that the object follows, and one more, however many pushes come.
func (r *Refresher) add(j *job, w *want, state argocd.State) {
	w.earlierFailure, w.step, w.open = state.Failure, delivery.Waiting, true
	w.work.open++
	if i := slices.IndexFunc(j.wants, func(earlier *want) bool { return w.goal.replaces(earlier.goal) }); i >= 0 {
		earlier := j.wants[i]
		w.inherit(earlier)
		earlier.work.merged = earlier.work.merged || earlier.open
		r.finish(j, earlier, delivery.Merged, "", state)
	}
	j.wants = append(j.wants, w)
	j.standing.reminders = 0
	if soon := time.Now().Add(promptRetry); j.retryAt.After(soon) && !j.refused {
		j.retryAt = soon
	}
	r.touch(j)
}

func (w *want) inherit(earlier *want) {
	w.request = w.request.And(earlier.request)
	w.urgent, w.changed = w.urgent || earlier.urgent, w.changed || earlier.changed
	if w.hold != nil {
		// Otherwise a stream of pushes would hold it back for ever.
		w.hold = earlier.hold
	}
	w.goal.inherit(earlier.goal)
}

// report tells the listeners of a step that is new, or comes with a detail.
func (r *Refresher) report(w *want, reached delivery.Step, detail string, state argocd.State) {
	if reached == w.step && detail == "" {
		return
	}
	w.step = reached
	w.work.note(w.target, reached)
	r.Report(delivery.Transition{
		Delivery: w.work.delivery, Target: w.target, Step: reached, Detail: detail,
		Compared: w.goal != nil, Requests: w.requests, Asked: w.askedAt, State: state,
	})
}

func (r *Refresher) finish(j *job, w *want, reached delivery.Step, detail string, state argocd.State) {
	j.wants = slices.DeleteFunc(j.wants, func(other *want) bool { return other == w })
	r.report(w, reached, detail, state)
	w.stopAwaiting()
	w.close()
}

func (r *Refresher) finishAll(j *job, reached delivery.Step, detail string, state argocd.State) {
	for len(j.wants) > 0 {
		r.finish(j, j.wants[0], reached, detail, state)
	}
}

// announce says of each unwritten want whether it is being written, or waits.
func (r *Refresher) announce(j *job, next step, state argocd.State) {
	for _, w := range j.wants {
		switch {
		case next.write != nil && slices.Contains(next.write.asks, w):
			if w.requests == 0 {
				r.report(w, delivery.Pending, "", state)
			}
		case !next.follows:
			w.stopAwaiting()
		}
	}
	owed := slices.ContainsFunc(j.wants, func(w *want) bool { return w.requests == 0 })
	switch {
	case owed && !j.counted:
		r.Metrics.QueueDepth.Inc()
	case !owed && j.counted:
		r.Metrics.QueueDepth.Dec()
	}
	j.counted = owed
}

func (w *want) stopAwaiting() {
	if w.awaited {
		w.awaited = false
		w.work.oneLessAwaited()
	}
}

func (w *want) close() {
	if w.open {
		w.open = false
		w.work.oneLessOpen()
	}
}
