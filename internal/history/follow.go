package history

import (
	"slices"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/controller"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/match"
)

// row is one delivery's refresh of one object. Until Argo CD has seen the commit it
// goes by the transitions, and from then on by the object's status.
type row struct {
	of     *record
	target *match.Target
	step   delivery.Step
	controller.Outcome
	// merged is set once a later delivery's transitions count for it, and final once nothing does.
	merged, final bool
	// storedMillis runs from the delivery to the write, and pickedUpMillis from there to the removal.
	storedMillis, pickedUpMillis int64
	// version and revisions are the object's when it had seen the commit.
	version   string
	revisions []string
}

func (h *History) follow(added *record) {
	added.rows, added.restless = make([]row, len(added.Targets)), len(added.Targets)
	for i := range added.rows {
		r := &added.rows[i]
		if *r = (row{of: added, target: &added.Targets[i], step: delivery.WouldRefresh}); !added.DryRun {
			r.step, r.Word = delivery.Waiting, controller.Waiting
			h.following[r.target.Key] = append(h.following[r.target.Key], r)
		}
	}
	if !added.DryRun {
		added.deadline = time.AfterFunc(limits.OutcomeWait, func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.conclude(added)
		})
	}

	h.matched, h.targets = append(h.matched, added), h.targets+len(added.rows)
	for len(h.matched) > limits.RecentDeliveries || (h.targets > limits.RecentTargets && len(h.matched) > 1) {
		oldest := h.matched[0]
		h.conclude(oldest)
		h.matched, h.targets = slices.Delete(h.matched, 0, 1), h.targets-len(oldest.rows)
		for i := range oldest.rows {
			h.update(oldest.Targets[i].Key, func(r *row) { r.final = r.of == oldest })
		}
	}
}

// update changes the rows that follow an object, and drops those that are then final.
func (h *History) update(key argocd.Key, change func(*row)) {
	left := slices.DeleteFunc(h.following[key], func(r *row) bool {
		wasAtRest := r.AtRest
		change(r)
		switch {
		case wasAtRest && !r.AtRest:
			r.of.restless++
		case !wasAtRest && r.AtRest:
			if r.of.restless--; r.of.restless == 0 {
				h.conclude(r.of)
			}
		}
		return r.final
	})
	if len(left) > 0 {
		h.following[key] = left
	} else {
		delete(h.following, key)
	}
}

// Note takes a transition.
func (h *History) Note(t delivery.Transition) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.update(t.Key(), func(r *row) {
		if !r.step.Final() && (r.merged || r.of.Delivery == t.Delivery) {
			h.advance(r, t)
		}
	})
}

func (h *History) advance(r *row, t delivery.Transition) {
	if t.Step == delivery.Merged {
		r.merged = true
		return
	}
	r.step, r.Outcome = t.Step, controller.Outcome{Word: controller.Asked, Detail: t.Detail}
	elapsed := max(1, time.Since(r.of.Received).Milliseconds())
	switch t.Step {
	case delivery.Waiting, delivery.Pending:
		r.Word = controller.Waiting
	case delivery.Stored:
		if r.storedMillis == 0 {
			r.storedMillis = elapsed
		}
		if t.Detail == "" && t.State.Failure != "" {
			r.Detail = "its earlier error still stands: " + t.State.Failure
		}
	case delivery.PickedUp:
		r.pickedUpMillis, r.of.movedAt = max(1, elapsed-r.storedMillis), time.Now()
	case delivery.Seen, delivery.Failed:
		r.of.movedAt = time.Now()
		h.arrive(r, t)
	case delivery.Gone:
		r.end(controller.Unknown, "it was deleted")
	default:
		r.end(controller.Unknown, t.Detail)
	}
}

// arrive takes the transition by which Argo CD has answered.
func (h *History) arrive(r *row, t delivery.Transition) {
	var revision string
	goal := r.target.Goal
	if goal != nil {
		revision = t.State.Revision(goal.Source)
	}
	elsewhere := goal != nil && !event.SameCommit(revision, goal.Ref.After)
	theirs := t.Delivery.Targets[t.Target].Goal

	switch {
	case t.State.Deleting:
		r.end(controller.Seen, "it is being deleted")
	case elsewhere && theirs != nil && !event.SameCommit(theirs.Ref.After, goal.Ref.After) && t.Compared:
		// Whatever came of the later push is not this one's.
		r.step = delivery.Seen
		r.end(controller.Seen, controller.Overtaken(theirs.Ref.After))
	case t.Step == delivery.Failed:
		r.end(controller.Failed, t.Detail)
	case t.State.Kind == argocd.ApplicationSet:
		r.end(controller.Seen, "")
	case elsewhere && t.Compared:
		r.end(controller.Seen, controller.Overtaken(revision))
	case elsewhere && goal.Ref.Type != event.Tag:
		r.end(controller.Unknown, controller.Unmoved(revision).Detail)
	default:
		r.version, r.revisions = t.State.Version, t.State.Revisions
		h.judge(r, t.State)
	}
}

// Observe follows the Applications that have seen a commit, through their syncs.
func (h *History) Observe(change argocd.Change) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.update(change.Key, func(r *row) {
		switch {
		case !r.step.Final():
		case change.Deleted, change.Deleting:
			r.leave("it was deleted")
		case !change.NewerThan(argocd.State{Version: r.version}):
		case !slices.Equal(change.Revisions, r.revisions):
			r.leave("overtaken by a later change")
		default:
			h.judge(r, change.State)
		}
	})
}

func (h *History) judge(r *row, app argocd.State) {
	judged := controller.Deployment(app, h.Cache.StepOf(app) > 0)
	// Later drift does not undo a sync.
	if !r.Deployed || judged.Deployed {
		r.Outcome = judged
	}
	r.final = r.Word == controller.Healthy || r.Word == controller.Failed
}

// leave ends a row whose Application has moved on, with as much as it had reached.
func (r *row) leave(why string) {
	if r.Deployed {
		r.end(controller.Synced, why)
	} else {
		r.end(controller.Seen, why)
	}
}

func (r *row) end(word controller.Word, detail string) {
	r.Outcome, r.final = controller.Outcome{Word: word, Detail: detail, Deployed: r.Deployed, AtRest: true}, true
}
