package match_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
)

func TestAnApplicationIsChangedByTheFilesThatItRendersFrom(t *testing.T) {
	const lender = `sources: [{repoURL: "https://charts.example.com", chart: web, helm: {valueFiles: [$values/env/prod.yaml]}}, {repoURL: "` + deploy + `", ref: values}]`
	for _, c := range []struct{ annotations, spec, changed, unchanged string }{
		{"", following("main"), "apps/web/a.yaml", "apps/web-old/a.yaml README.md"},
		{"", `source: {repoURL: "` + deploy + `"}`, "any", ""},
		{"", `source: {repoURL: "` + deploy + `", path: chart, helm: {valueFiles: [../env/a.yaml, /b.yaml, "https://example.com/c"]}}`, "env/a.yaml b.yaml chart/x", "env/b.yaml"},
		{"", lender, "env/prod.yaml", "env/dev.yaml"},
		{"argocd.argoproj.io/manifest-generate-paths: /shared", following("main"), "shared/a apps/web/a", "other"},
		{"", `sources: [{repoURL: "` + deploy + `", path: a}, {repoURL: "` + deploy + `", path: b}, {repoURL: "` + deploy + `", path: c, targetRevision: dev}]`, "b/x", "c/x"},
	} {
		for want, files := range map[bool]string{true: c.changed, false: c.unchanged} {
			for file := range strings.FieldsSeq(files) {
				doubtful := touching(file)
				doubtful.AllFiles = false
				if got := matchOne(object(t, argocd.Application, "it", c.annotations, c.spec), doubtful).Targets; len(got) != 1 || got[0].Changed != want {
					t.Errorf("%s, with %s: %+v", file, c.spec, got)
				}
			}
		}
	}
}

func TestTheGoalIsTheRevisionOfTheSourceThatFollowsTheRef(t *testing.T) {
	push := branch(deploy, "main")
	push.Refs[0].After = "abcdef0"
	app := object(t, argocd.Application, "it", "", `sources: [{repoURL: "https://github.com/acme/other"}, {repoURL: "`+deploy+`"}]`)
	if goal := matchOne(app, push).Targets[0].Goal; goal.Source != 1 || goal.Ref.After != "abcdef0" || !goal.Sure {
		t.Errorf("got %+v", goal)
	}
}

func TestAnApplicationThatSkipsReconcilesIsSkippedWithThatReason(t *testing.T) {
	got := matchOne(object(t, argocd.Application, "it", `argocd.argoproj.io/skip-reconcile: "true"`, following("main")), branch(deploy, "main"))
	if len(got.Targets) != 0 || !strings.Contains(got.Decisions[0].Reason(), "skip-reconcile") {
		t.Errorf("got %+v", got)
	}
}

func TestAPushToADependencyThatArgoCDCannotSeeAsksForAHardRefresh(t *testing.T) {
	app := object(t, argocd.Application, "it", `refnudge/repos: "https://github.com/acme/base, oci://ghcr.io/acme/charts/*"`, following("main"))
	for e, want := range map[*event.Event]string{
		branch("github.com/acme/base", "any"): "[true]", image("ghcr.io/acme/charts/lib", "1.0.0"): "[true]",
		branch(deploy, "main"): "[false]", pull("github.com/acme/base"): "[]", branch("github.com/acme/other", "main"): "[]",
	} {
		var hard []bool
		for _, target := range matchOne(app, e).Targets {
			hard = append(hard, target.Hard)
		}
		if fmt.Sprint(hard) != want {
			t.Errorf("%v: got %v, want %s", e.Repos, hard, want)
		}
	}
}
