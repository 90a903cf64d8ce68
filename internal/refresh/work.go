package refresh

import (
	"slices"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/controller"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/match"
)

// Work is one delivery's share of the jobs. Refresher.mu guards it.
type Work struct {
	refresher *Refresher
	delivery  *delivery.Delivery
	// awaited counts the writes that are being made at once, and open the targets
	// that Kubernetes alone would not see to their end.
	awaited, open int
	written, over chan struct{}
	// release is called when none is open any more.
	release func()
	// merged is set if a later delivery took over an open target.
	merged bool
	// hurried work is held back by nothing but the steps of a RollingSync.
	hurried bool
	// steps are those of the first targets, as a reply shows them.
	steps []delivery.Step
}

// Start begins the work for a delivery, and calls release once it no longer needs
// the journal. That may be at once. release must not call the Refresher.
func (r *Refresher) Start(d *delivery.Delivery, release func()) *Work {
	work := &Work{
		refresher: r, delivery: d, release: release, written: make(chan struct{}), over: make(chan struct{}),
		steps: slices.Repeat([]delivery.Step{delivery.Waiting}, min(len(d.Targets), limits.ShownDecisions)),
		// These two keep it from ending while its wants are being added.
		awaited: 1, open: 1,
	}
	r.update(func(time.Time) {
		sets := work.sets()
		for i := range sets {
			r.addSet(work, i, len(sets) <= limits.WrittenAtOnce).await()
		}
		r.addApplications(work, len(sets))
		work.oneLessAwaited()
		work.oneLessOpen()
	})
	return work
}

// sets come first among the targets.
func (w *Work) sets() []match.Target {
	targets := w.delivery.Targets
	if first := slices.IndexFunc(targets, func(t match.Target) bool { return t.Kind == argocd.Application }); first >= 0 {
		return targets[:first]
	}
	return targets
}

func (r *Refresher) addSet(work *Work, target int, urgent bool) *want {
	j := r.jobFor(work.delivery.Targets[target].Key)
	state, _ := r.stateOf(j)
	w := &want{work: work, target: target, urgent: urgent}
	r.add(j, w, state)
	return w
}

func (r *Refresher) addApplications(work *Work, first int) {
	targets := work.delivery.Targets[first:]
	if len(targets) == 0 {
		return
	}
	urgent := chooseUrgent(targets)
	var held *hold
	if len(urgent) > 0 && len(urgent) < len(targets) {
		held = r.holdFor(urgent)
	}
	goals, lastUrgentStep := r.goalsOf(work), r.lastSteps(urgent)

	for i, target := range targets {
		j := r.jobFor(target.Key)
		state, _ := r.stateOf(j)
		r.joinRollout(j, state)
		w := &want{
			work: work, target: first + i, request: controller.Request{Hydrate: target.Hydrate, Hard: target.Hard},
			urgent: urgent[target.Key], changed: target.Changed, hold: held,
		}
		if owner, _ := state.OwnerKey(); j.step > 0 && j.step < lastUrgentStep[owner] {
			// An urgent one waits for this one, which therefore cannot wait for it.
			w.changed, w.hold = true, nil
		}
		w.goal = goals.forApplication(target.Goal, state, w.urgent)
		if w.urgent {
			w.await()
		}
		r.add(j, w, state)
	}
}

// chooseUrgent picks all of a few Applications, and otherwise the first changed ones.
func chooseUrgent(targets []match.Target) map[argocd.Key]bool {
	urgent := map[argocd.Key]bool{}
	for _, target := range targets {
		if len(urgent) < limits.WrittenAtOnce && (target.Changed || len(targets) <= limits.WrittenAtOnce) {
			urgent[target.Key] = true
		}
	}
	return urgent
}

func (w *want) await() {
	w.awaited = true
	w.work.awaited++
}

func (w *Work) oneLessAwaited() {
	if w.awaited--; w.awaited == 0 {
		close(w.written)
	}
}

func (w *Work) oneLessOpen() {
	if w.open--; w.open == 0 {
		close(w.over)
		w.release()
	}
}

func (w *Work) note(target int, reached delivery.Step) {
	switch {
	case target >= len(w.steps):
	case reached == delivery.Seen:
		w.steps[target] = delivery.Stored
	case slices.Contains([]delivery.Step{delivery.Pending, delivery.Stored, delivery.Gone, delivery.Skipped}, reached):
		w.steps[target] = reached
	}
}

// Written is closed once each write that could be made at once has been tried.
func (w *Work) Written() <-chan struct{} { return w.written }

// Over is closed when the work has been released.
func (w *Work) Over() <-chan struct{} { return w.over }

// Progress returns the steps of the first targets, and whether killing this replica
// now would lose nothing of the delivery, even with no journal.
func (w *Work) Progress() (steps []delivery.Step, safe bool) {
	w.refresher.mu.Lock()
	defer w.refresher.mu.Unlock()
	return slices.Clone(w.steps), w.open == 0 && !w.merged
}

// Hurry is for work that the journal could not take: what is held back would be
// lost with this replica, so it is written now.
func (w *Work) Hurry() {
	r := w.refresher
	r.update(func(time.Time) {
		w.hurried = true
		for _, target := range w.delivery.Targets {
			if j := r.jobs[target.Key]; j != nil {
				r.touch(j)
			}
		}
	})
}
