package refresh

import (
	"fmt"
	"slices"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/controller"
	"github.com/refnudge/refnudge/internal/delivery"
)

// standing is the wait for Argo CD to remove a request, whoever wrote it.
type standing struct {
	reminders int
	// remindAt is zero until the wait begins.
	remindAt time.Time
}

// maxReminders, each after twice as long as the last, take six minutes at least.
const maxReminders = 6

func (r *Refresher) reviewApplication(j *job, app argocd.State, now time.Time) step {
	if !app.Refreshing() {
		r.noteServed(j, app, now)
		for _, w := range slices.Clone(j.wants) {
			r.judge(j, w, app, now)
		}
	}
	if len(j.wants) == 0 {
		return step{}
	}
	in, wait := r.awaitTurn(j, app, now)
	if wait != nil {
		return *wait
	}

	ask := &write{lane: in}
	var request controller.Request
	for _, w := range j.wants {
		if !controller.Busy(app, w.request) {
			ask.asks, request = append(ask.asks, w), request.And(w.request)
		}
	}
	if len(ask.asks) == 0 {
		return r.awaitRemoval(j, app, in, now)
	}
	j.standing = standing{}
	ask.patches = []argocd.Patch{controller.AskApplication(app, request)}
	return step{write: ask}
}

// noteServed takes an Application that has no refresh annotation.
func (r *Refresher) noteServed(j *job, app argocd.State, now time.Time) {
	if j.askedAt.IsZero() {
		return
	}
	if j.turn >= inFlight {
		r.feed.record(now.Sub(j.askedAt))
	}
	r.feed.leave(j)
	j.askedAt, j.standing = time.Time{}, standing{}
	for _, w := range j.wants {
		if w.asked {
			r.report(w, delivery.PickedUp, "", app)
		}
	}
}

// judge ends a want that an idle Application meets, or has it asked for again.
func (r *Refresher) judge(j *job, w *want, app argocd.State, now time.Time) {
	served, g := w.asked, w.goal
	if w.asked = false; served {
		w.served++
	}
	reached := g != nil && g.shownBy(app) && !g.needsRequest
	if served {
		reached = g == nil || g.reachedBy(app)
	}

	switch {
	case app.Failure != "" && served && app.Failure == w.earlierFailure && w.served == 1:
		// An old error looks the same whether or not the request was really served.
		w.notBefore = now.Add(pauseBefore(0))
	case app.Failure != "" && (served || reached):
		r.finish(j, w, delivery.Failed, app.Failure, app)
	case reached:
		if g != nil {
			r.noteArrival(g.remote)
		}
		r.finish(j, w, delivery.Seen, "", app)
	case !served:
	case g.behind():
		g.lagging, g.prober = true, nil
	case w.served >= maxTries || !g.arrived:
		detail := fmt.Sprintf("Argo CD still reads %.12q and not %.12q: does it read a mirror that lags?", app.Revision(g.Source), g.Ref.After)
		r.finish(j, w, delivery.GaveUp, detail, app)
	default:
		w.notBefore = now.Add(pauseBefore(w.served - 1))
	}
}

// awaitTurn returns the lane in which an Application may be written, or what to wait for.
func (r *Refresher) awaitTurn(j *job, app argocd.State, now time.Time) (laneName, *step) {
	switch draining := !r.drainBegan.IsZero(); {
	case draining && !r.owesLastRequest(j):
		return 0, &step{}
	case draining, !j.askedAt.IsZero():
		return feedLane, nil
	}
	if j.waitsForEarlierStep() {
		r.feed.leave(j)
		j.rollout.waiting.add(j)
		return 0, &step{}
	}

	var (
		ready, changed bool
		wait           step
	)
	for _, w := range j.wants {
		probes := w.goal != nil && w.goal.prober == j
		switch {
		case now.Before(w.notBefore):
			wait.wake = w.notBefore
		case w.goal != nil && w.goal.blocks(j) && (w.served > 0 || !w.work.hurried):
		case w.urgent || probes:
			return urgentLane, r.followOwner(j, app, now)
		case w.work.hurried:
			return bulkLane, nil
		case !w.hold.holds():
			ready, changed = true, changed || w.changed
		}
	}
	if ready {
		if r.feed.join(j, changed) {
			return feedLane, nil
		}
		return 0, &step{}
	}

	r.feed.leave(j)
	if len(j.wants) > 1 {
		// Each may wait for something else, and a job waits at one gate.
		wait.wake = now.Add(time.Second)
	}
	if w := j.wants[0]; w.goal != nil && w.goal.blocks(j) {
		r.waitForRemote(w.goal.remote, j)
	} else if w.hold.holds() {
		w.hold.add(j)
	}
	return 0, &wait
}

// followOwner holds an Application back while its set is about to be written: its
// change would start a reconcile that swallows the set's request.
func (r *Refresher) followOwner(j *job, app argocd.State, now time.Time) *step {
	owner, _ := app.OwnerKey()
	if set := r.jobs[owner]; set != nil && set.writesNext(now) {
		set.followers.add(j)
		return &step{follows: true}
	}
	return nil
}

// awaitRemoval reminds Argo CD of a request that it leaves standing, and gives up in the end.
func (r *Refresher) awaitRemoval(j *job, app argocd.State, in laneName, now time.Time) step {
	s := &j.standing
	if s.remindAt.IsZero() {
		s.remindAt = now.Add(r.feed.patience())
	}
	if now.Before(s.remindAt) {
		return step{wake: s.remindAt}
	}
	r.feed.giveRoom(j)
	switch {
	case s.reminders >= maxReminders:
		r.finishAll(j, delivery.GaveUp, "Argo CD has not taken the request: is its application controller running?", app)
		return step{}
	case app.Refreshing():
		return step{write: &write{patches: controller.Remind(app, now), lane: in}}
	default:
		// It is a hydration that is under way.
		r.putOffReminder(j, now)
		return step{wake: s.remindAt}
	}
}

func (r *Refresher) putOffReminder(j *job, now time.Time) {
	j.standing.reminders++
	j.standing.remindAt = now.Add(max(shortestPatience<<j.standing.reminders, r.feed.patience()))
}
