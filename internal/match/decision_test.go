package match_test

import (
	"fmt"
	"testing"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/repo"
)

func TestEveryDecisionSaysWhy(t *testing.T) {
	app := func(revision string) *argocd.Object {
		return object(t, argocd.Application, "it", "argocd.argoproj.io/manifest-generate-paths: .", following(revision))
	}
	owner := object(t, argocd.ApplicationSet, "it", "", generator("{scmProvider: {github: {organization: acme}}}"))
	for want, result := range map[string]match.Result{
		"same repository, but it follows `dev`":                                                      matchOne(app("dev"), branch(deploy, "main")),
		"same repository and revision, but no changed file is under `/apps/web`":                     matchOne(app("main"), touching("README.md")),
		"same repository, but its source is not affected by a pull request":                          matchOne(app("main"), pull(deploy)),
		"its source follows the default branch, and a file under `/apps/web` changed":                matchOne(app(""), touching("apps/web/a")),
		"its source follows `main`, and the delivery does not list every changed file":               matchOne(app("main"), touching()),
		"its scmProvider generator lists repositories in `github.com/acme/…`":                        matchOne(owner, changed(event.Existence)),
		"same owner, but its scmProvider generator reads only default branches (allBranches is off)": matchOne(owner, branch(deploy, "dev")),
		"same path, but its source is on `github.com`; if that is the same server, add it to REFNUDGE_HOST_ALIASES": matchOne(
			app("main"), branch("mirror.example.com/acme/deploy", "main")),
	} {
		if got := result.Decisions[0].Reason(); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestAnAliasMakesTwoHostsOne(t *testing.T) {
	aliases, _ := repo.ParseAliases([]string{"mirror.example.com=github.com"})
	index := match.NewIndex(aliases)
	_ = index.Put(object(t, argocd.Application, "it", "", following("main")))
	if got := index.Match(branch("mirror.example.com/acme/deploy", "main"), 1); len(got.Targets) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestALimitCutsDecisionsButNotTargetsOrCounts(t *testing.T) {
	index := match.NewIndex(nil)
	for i := range 30 {
		_ = index.Put(object(t, argocd.Application, fmt.Sprint("miss", i), "", following("dev")))
		_ = index.Put(object(t, argocd.Application, fmt.Sprint("app", i), "", following("main")))
		_ = index.Put(object(t, argocd.ApplicationSet, fmt.Sprint("set", i), "", generator(git(deploy, "main")+", "+git(deploy, "dev"))))
	}
	got := index.Match(branch(deploy, "main"), 50)
	if len(got.Targets) != 60 || got.NearMisses != 30 || len(got.Decisions) != 50 {
		t.Fatalf("%d targets, %d near misses, %d decisions", len(got.Targets), got.NearMisses, len(got.Decisions))
	}
	for i, decision := range got.Decisions {
		if target := got.Targets[i]; decision.Key() != target.Key || target.HasGit != (i < 30) {
			t.Errorf("at %d: %v for %+v; sets must come first", i, decision.Key(), target)
		}
	}
}
