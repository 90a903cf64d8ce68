package progress

import (
	"testing"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/controller"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/repo"
)

func TestAnApplicationAnswersOnlyForTheCommitOrALaterOne(t *testing.T) {
	const commit, earlier, later, stranger = "ccccccc", "aaaaaaa", "ddddddd", "eeeeeee"
	since := time.Now().Add(-time.Minute)
	after := since.Add(time.Second)
	reporter := &Reporter{Cache: argocd.NewCache(), Order: func(_ *event.Event, _ event.Ref, revision string) (bool, bool) {
		return revision == later, revision == earlier
	}}
	for name, c := range map[string]struct {
		revision, failure string
		witnessed         argocd.Witnessed
		finished          bool
		want              controller.Word
	}{
		"at the commit":             {revision: commit, want: controller.Healthy},
		"at a later one":            {revision: later, want: controller.Healthy},
		"not asked yet":             {revision: earlier, want: controller.Waiting},
		"served from a stale cache": {revision: earlier, witnessed: argocd.Witnessed{Requested: after}, want: controller.Asked},
		"moved to an earlier one":   {revision: earlier, witnessed: argocd.Witnessed{Moved: after}, finished: true, want: controller.Unknown},
		"never moved":               {revision: stranger, finished: true, want: controller.Unknown},
		"an error from before":      {failure: "old", witnessed: argocd.Witnessed{Requested: after}, want: controller.Asked},
		"an error that stands":      {failure: "old", finished: true, want: controller.Failed},
		"a new error":               {failure: "new", witnessed: argocd.Witnessed{Requested: after, Failed: after}, want: controller.Failed},
	} {
		app := argocd.State{
			Key: argocd.Key{Kind: argocd.Application}, Sync: "Synced", Health: "Healthy",
			Revisions: []string{c.revision}, Failure: c.failure, Witnessed: c.witnessed,
		}
		goal := &match.Goal{Ref: event.Ref{Type: event.Branch, After: commit}, Sure: true}
		if got := (inquiry{reporter, &event.Event{}, since, c.finished}).judge(app, goal); got.Word != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

func TestAnApplicationIsNotFinalWhileItsMakerIsAtWork(t *testing.T) {
	set, parent := Object{Key: argocd.Key{Kind: argocd.ApplicationSet, Name: "set"}}, object("parent", controller.Seen)
	for _, atWork := range []bool{true, false} {
		set.AtRest, parent.Deployed = !atWork, !atWork
		cache, generated, child := argocd.NewCache(), object("generated", controller.Failed), object("child", controller.Healthy)
		generated.AtRest, child.Deployed = true, true
		cache.Put(&argocd.Object{State: argocd.State{Key: generated.Key, Owner: "set"}})
		cache.Put(&argocd.Object{State: argocd.State{Key: child.Key, Parent: "parent"}})
		objects := []Object{generated, child, set, parent}
		holdBack(objects, cache)
		for _, app := range objects[:2] {
			if (Synced.judge(app) == Pending) != atWork {
				t.Errorf("maker at work %t: got %+v", atWork, app)
			}
		}
	}
}

func TestAPollThroughANamedHookNamesOnlyWhatReadsItsRepositories(t *testing.T) {
	reporter := &Reporter{Index: match.NewIndex(nil), Cache: argocd.NewCache(), Finished: func(*event.Event, time.Time) bool { return true }}
	for name, generator := range map[string]string{"ours": `{"git":{"repoURL":"https://h/a/x"}}`, "theirs": `{"plugin":{}}`} {
		set := argocd.Decode(argocd.ApplicationSet, []byte(`{"metadata":{"name":"`+name+`"},"spec":{"generators":[`+generator+`]}}`))
		reporter.Cache.Put(set)
		_ = reporter.Index.Put(set)
	}
	push := &event.Event{Kind: event.Push, Repos: []repo.ID{{Host: "h", Path: "a/x"}}, Refs: []event.Ref{{Name: "main"}}}
	if got := reporter.Report(push, time.Now()).Objects; len(got) != 2 {
		t.Errorf("through the main hook: %+v", got)
	}
	push.Scopes = []repo.Scope{{{Host: "h", Path: "a/" + repo.Wildcard}}}
	if got := reporter.Report(push, time.Now()).Objects; len(got) != 1 || got[0].Name != "ours" {
		t.Errorf("got %+v", got)
	}
}
