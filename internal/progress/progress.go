// Package progress says how far a commit has come, from one replica's watch and the
// journal alone. So any replica can answer, whichever accepted the delivery.
package progress

import (
	"slices"
	"strings"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/controller"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/match"
)

// grace covers a delivery's way into the journal, a watch that is a little behind, and
// an error that Argo CD is about to clear.
const grace = 3 * time.Second

// Report is the answer to a poll.
type Report struct {
	Objects []Object `json:"objects"`
}

// Object is one that the commit concerns.
type Object struct {
	// Cluster names the forward targets that lead to it, as in "eu" or "eu/edge".
	Cluster string `json:"cluster,omitempty"`
	argocd.Key
	controller.Outcome
	Changed bool `json:"changed,omitzero"`
	// Created is set for an Application that the push itself made.
	Created bool `json:"created,omitzero"`
}

// Reporter answers polls. Its parts are all safe for concurrent use.
type Reporter struct {
	Index *match.Index
	Cache *argocd.Cache
	// Order is refresh.Refresher's, and Finished is journal.Journal's.
	Order    func(e *event.Event, ref event.Ref, revision string) (later, older bool)
	Finished func(e *event.Event, since time.Time) bool
	// Forwarded is forward.Forwarder's Report.
	Forwarded func(e *event.Event, since time.Time) []Object
}

// inquiry is one poll.
type inquiry struct {
	*Reporter
	event *event.Event
	// since is when the delivery was accepted.
	since time.Time
	// finished is set once refnudge has no more to ask of any Application.
	finished bool
}

// Report matches the event again, and judges each object. It changes nothing.
func (r *Reporter) Report(e *event.Event, since time.Time) Report {
	q := inquiry{r, e, since, r.Finished(e, since.Add(grace))}
	report := Report{Objects: []Object{}}
	listed, withheld := map[argocd.Key]bool{}, map[argocd.Key]bool{}
	for _, target := range r.Index.Match(e, 0).Targets {
		if state, exists := r.Cache.Get(target.Key); exists && !state.Deleting {
			listed[target.Key], withheld[target.Key] = true, target.Withheld
			report.Objects = append(report.Objects, Object{Key: target.Key, Outcome: q.judge(state, target.Goal), Changed: target.Changed, Created: q.isNew(&state)})
		}
	}

	// A new Application may read another repository, and may itself deploy further ones.
	// A named hook's caller is told only of what reads its own repositories.
	fresh := r.Cache.Where(func(state *argocd.State) bool { return len(e.Scopes) == 0 && q.isNew(state) })
	slices.SortFunc(fresh, func(a, b argocd.State) int { return a.Created.Compare(b.Created) })
	for _, app := range fresh {
		if owner, _ := app.OwnerKey(); !listed[app.Key] && (listed[owner] || listed[parentOf(app)]) {
			listed[app.Key] = true
			report.Objects = append(report.Objects, Object{Key: app.Key, Outcome: q.judge(app, nil), Created: true})
		}
	}
	// A set that may not be named still holds its Applications back.
	holdBack(report.Objects, r.Cache)
	report.Objects = slices.DeleteFunc(report.Objects, func(object Object) bool { return withheld[object.Key] })
	if r.Forwarded != nil {
		report.Objects = append(report.Objects, r.Forwarded(e, since)...)
	}
	return report
}

// holdBack keeps an Application open while its set or parent is still at work. The same
// commit may change its spec or delete it, so neither its success nor its error is final.
func holdBack(objects []Object, cache *argocd.Cache) {
	busy := map[argocd.Key]bool{}
	for _, object := range objects {
		busy[object.Key] = !object.AtRest && !object.Deployed
	}
	for i := range objects {
		object := &objects[i]
		app, _ := cache.Get(object.Key)
		maker, owned := app.OwnerKey()
		if !owned {
			maker = parentOf(app)
		}
		if !busy[maker] || busy[object.Key] {
			continue
		}
		held := controller.Outcome{Word: controller.Seen, Detail: "the " + string(maker.Kind) + " that makes it may still change it"}
		if object.Word == controller.Failed {
			held = controller.Outcome{Word: controller.Asked, Detail: held.Detail + "; for now: " + object.Detail}
		}
		object.Outcome = held
	}
}

// parentOf reads Argo CD's name for an Application, which has the namespace in front
// unless that is Argo CD's own.
func parentOf(app argocd.State) argocd.Key {
	namespace, name, qualified := strings.Cut(app.Parent, "_")
	if !qualified {
		namespace, name = app.Namespace, app.Parent
	}
	return argocd.Key{Kind: argocd.Application, Namespace: namespace, Name: name}
}

// isNew allows for Kubernetes' times, which are in whole seconds.
func (q inquiry) isNew(state *argocd.State) bool {
	return state.Kind == argocd.Application && !state.Deleting && !state.Created.Before(q.since.Truncate(time.Second))
}

// served reports whether Argo CD has looked at an object since the delivery.
func (q inquiry) served(state argocd.State) bool {
	if q.isNew(&state) && state.Sync == "" && state.Failure == "" {
		return false
	}
	return !state.Refreshing() && (q.isNew(&state) || state.Witnessed.Requested.After(q.since) || q.finished)
}

func (q inquiry) judge(state argocd.State, goal *match.Goal) controller.Outcome {
	judge := q.judgeApplication
	if state.Kind == argocd.ApplicationSet {
		judge = q.judgeSet
	}
	if outcome, answered := judge(state, goal); answered {
		return outcome
	}

	pending := controller.Outcome{Word: controller.Waiting}
	if state.Refreshing() || controller.Owed(state) || state.Witnessed.Requested.After(q.since) {
		pending.Word = controller.Asked
	}
	if state.Failure != "" {
		pending.Detail = "its earlier error still stands: " + state.Failure
	}
	return pending
}

func (q inquiry) judgeSet(set argocd.State, _ *match.Goal) (controller.Outcome, bool) {
	ended := q.served(set) && !controller.Owed(set)
	if set.Failure == "" {
		return controller.Outcome{Word: controller.Seen, AtRest: true}, ended
	}
	// A failed generation keeps the annotation, so its sequence does not end.
	isNew, stands := set.Witnessed.Failed.After(q.since), time.Since(set.Witnessed.Failed) > grace && time.Since(q.since) > grace
	return controller.Outcome{Word: controller.Failed, Detail: set.Failure, AtRest: true}, stands && (isNew || (ended && q.finished))
}

func (q inquiry) judgeApplication(app argocd.State, goal *match.Goal) (controller.Outcome, bool) {
	deployment, served := controller.Deployment(app, q.Cache.StepOf(app) > 0), q.served(app)
	if app.Failure != "" {
		// The commit may be the very fix for an error from before it.
		return deployment, served && (q.finished || q.isNew(&app) || app.Witnessed.Failed.After(q.since))
	}
	if goal == nil {
		return deployment, served
	}
	revision := app.Revision(goal.Source)
	if event.SameCommit(revision, goal.Ref.After) {
		return deployment, true
	}

	later, older := q.Order(q.event, goal.Ref, revision)
	switch {
	case later, !older && goal.Sure && q.finished && app.Witnessed.Moved.After(q.since):
		// A later commit holds this one, so its deployment counts.
		deployment.Detail = strings.TrimSuffix(controller.Overtaken(revision)+"; "+deployment.Detail, "; ")
		return deployment, true
	case goal.Ref.Type == event.Tag && !older:
		return deployment, served
	default:
		return controller.Unmoved(revision), served && q.finished
	}
}
