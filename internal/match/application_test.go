package match_test

import (
	"strings"
	"testing"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
)

func following(revision string) string {
	return `source: {repoURL: "git@github.com:Acme/deploy.git", path: apps/web, targetRevision: "` + revision + `"}`
}

func TestRevisions(t *testing.T) {
	sha := strings.Repeat("a1", 20)
	unnamedDefault := branch(deploy, "dev")
	unnamedDefault.DefaultBranch = ""
	everyRef := about(event.Push, deploy)
	everyRef.Refs = []event.Ref{{Type: event.EveryRef}}

	checkRules(t, argocd.Application, []rule{
		{name: "HEAD", spec: following("HEAD"),
			yes: events{branch(deploy, "main"), unnamedDefault, about(event.Push, deploy, "main"), everyRef, changed(event.DefaultBranch)},
			no:  events{branch(deploy, "dev"), tag(deploy, "main"), branch(deploy+"-old", "main"), pull(deploy), changed(event.Details)}},
		{name: "empty", spec: following(""), yes: events{branch(deploy, "main")}, no: events{branch(deploy, "dev")}},
		{name: "a short name", spec: following("env/dev"),
			yes: events{branch(deploy, "env/dev"), tag(deploy, "env/dev"), about(event.Push, deploy, "a", "env/dev"), changed(event.Existence)},
			no:  events{branch(deploy, "dev"), branch(deploy, "env/Dev"), branch(deploy, "main"), changed(event.DefaultBranch)}},
		{name: "a full branch", spec: following("refs/heads/v1"), yes: events{branch(deploy, "v1"), about(event.Push, deploy, "v1")}, no: events{tag(deploy, "v1")}},
		{name: "a full tag", spec: following("refs/tags/v1"), yes: events{tag(deploy, "v1")}, no: events{branch(deploy, "v1")}},
		{name: "another ref", spec: following("refs/pull/1/head"), yes: events{about(event.Push, deploy, "refs/pull/1/head")}, no: events{branch(deploy, "head")}},
		{name: "an exact version", spec: following("1.2"), yes: events{tag(deploy, "1.2")}, no: events{tag(deploy, "v1.2"), tag(deploy, "1.2.3")}},
		{name: "a range", spec: following("1.x"),
			yes: events{tag(deploy, "v1.4.0"), branch(deploy, "1.x")},
			no:  events{tag(deploy, "2.0.0"), tag(deploy, "1.5.0-rc.1"), branch(deploy, "1.4.0"), tag(deploy, "nightly")}},
		{name: "any version", spec: following("*"), yes: events{tag(deploy, "3.0.0")}, no: events{branch(deploy, "main")}},
		{name: "a range after a prefix", spec: `source: {repoURL: "` + deploy + `", targetRevision: ">=1.0.0", tagPrefix: web/}`,
			yes: events{tag(deploy, "web/v1.1.0")}, no: events{tag(deploy, "v1.1.0"), tag(deploy, "api/v1.1.0"), tag(deploy, "web/v0.9.0")}},
		{name: "a version after a prefix", spec: `source: {repoURL: "` + deploy + `", targetRevision: v1.0.0, tagPrefix: web/}`,
			yes: events{tag(deploy, "web/v1.0.0")}, no: events{tag(deploy, "v1.0.0")}},
		{name: "a pinned commit", spec: following(sha), no: events{branch(deploy, "main"), branch(deploy, sha), everyRef, changed(event.Existence)}},
		{name: "a short hash", spec: following("a1a1a1a"), yes: events{branch(deploy, "a1a1a1a")}, no: events{branch(deploy, "main")}},
	})
}

func TestPathFilters(t *testing.T) {
	paths := func(value string) string { return `argocd.argoproj.io/manifest-generate-paths: "` + value + `"` }
	checkRules(t, argocd.Application, []rule{
		{name: "none", spec: following("main"), yes: events{touching("README.md")}},
		{name: "blank", annotations: paths(" ; "), spec: following("main"), yes: events{touching("README.md")}},
		{name: "its own path", annotations: paths("."), spec: following("main"),
			yes: events{touching("a", "apps/web/x/y.yaml"), touching("apps/web"), touching()},
			no:  events{touching("apps/web-old/y.yaml", "apps/web.yaml", "apps/api/y.yaml")}},
		{name: "relative and absolute", annotations: paths("../base; /shared/ ;values.yaml"), spec: following("main"),
			yes: events{touching("apps/base/k.yaml"), touching("shared/s"), touching("apps/web/values.yaml")},
			no:  events{touching("apps/web/other.yaml", "values.yaml")}},
		{name: "the root", annotations: paths("/"), spec: following("main"), yes: events{touching("any")}},
		{name: "globs", annotations: paths("/*/*-secret.yaml;/charts/v[12];/**/deep"), spec: following("main"),
			yes: events{touching("a/db-secret.yaml"), touching("charts/v2"), touching("a/deep")},
			no:  events{touching("a/b/db-secret.yaml", "charts/v2/Chart.yaml", "a/b/deep")}},
		{name: "each source by itself", annotations: paths("."),
			spec: `sources: [{repoURL: "` + deploy + `", path: a}, {repoURL: "` + deploy + `", path: b}, {repoURL: "` + deploy + `", path: c, targetRevision: dev}]`,
			yes:  events{touching("b/x")}, no: events{touching("c/x")}},
		{name: "a source with no path", annotations: paths("values"), spec: `sources: [{repoURL: "` + deploy + `", ref: values}]`,
			yes: events{touching("values/prod.yaml")}, no: events{touching("other")}},
	})
}

func TestSources(t *testing.T) {
	const web = "ghcr.io/acme/charts/web"
	checkRules(t, argocd.Application, []rule{
		{name: "sources win over source", spec: following("main") + `, sources: [{repoURL: "https://github.com/acme/other"}]`,
			yes: events{branch("github.com/acme/other", "main")}, no: events{branch(deploy, "main")}},
		{name: "OCI", spec: `source: {repoURL: "oci://GHCR.io/acme/charts/web/", targetRevision: latest}`,
			yes: events{image(web, "latest")}, no: events{image(web, "1.0.0"), tag(web, "latest"), image(web+"-old", "latest")}},
		{name: "Helm OCI", spec: `source: {repoURL: ghcr.io/acme/charts, chart: web, targetRevision: "^1.0.0"}`,
			yes: events{image(web, "1.2.0"), image(web, "1.2.0_build.5")}, no: events{image(web, "2.0.0"), image("ghcr.io/acme/charts/api", "1.2.0")}},
		{name: "Helm OCI at a registry's root", spec: `source: {repoURL: "registry.local:5000", chart: web, targetRevision: "1.0.0+a"}`,
			yes: events{image("registry.local/web", "1.0.0_a")}},
		{name: "a classic Helm repository", spec: `source: {repoURL: "` + deploy + `", chart: web}`, no: events{branch(deploy, "main")}},
		{name: "Git is not a registry", spec: following("v1"), no: events{image(deploy, "v1")}},
	})
}

func TestOnlyADrySourceHydrates(t *testing.T) {
	app := object(t, argocd.Application, "it", "argocd.argoproj.io/manifest-generate-paths: .", following("ignored")+`, sourceHydrator: {
		drySource: {repoURL: "`+deploy+`", targetRevision: HEAD, path: dry}, syncSource: {targetBranch: live, path: wet}, hydrateTo: {targetBranch: next}}`)
	on := func(name, file string) *event.Event {
		e := branch(deploy, name)
		e.Files, e.AllFiles = []string{file}, true
		return e
	}
	for e, want := range map[*event.Event]string{
		on("main", "dry/a"): "hydrate", on("live", "wet/a"): "refresh", about(event.Push, deploy, "refs/heads/live", "refs/heads/main"): "hydrate",
		on("main", "wet/a"): "", on("live", "dry/a"): "", on("next", "wet/a"): "", on("ignored", "apps/web/a"): "",
	} {
		got := ""
		for _, target := range matchOne(app, e).Targets {
			got = map[bool]string{true: "hydrate", false: "refresh"}[target.Hydrate]
		}
		if got != want {
			t.Errorf("%v %v: got %q, want %q", e.Refs, e.Files, got, want)
		}
	}
}

func TestAnApplicationOnARequestsRefFollowsThatRequest(t *testing.T) {
	request := func(number int) *event.Event {
		e := pull(deploy)
		e.Request.Number = number
		return e
	}
	var rules []rule
	for _, ref := range []string{"pull/7/head", "pull/7/merge", "merge-requests/7/head", "pull-requests/7/from"} {
		for _, revision := range []string{ref, "refs/" + ref} {
			rules = append(rules, rule{name: revision, spec: following(revision),
				yes: events{request(7), about(event.Push, deploy, ref), about(event.Push, deploy, "refs/"+ref)}, no: events{request(70), branch(deploy, "main")}})
		}
	}
	checkRules(t, argocd.Application, append(rules, rule{name: "HEAD", spec: following("HEAD"), no: events{request(7)}}))
}

func TestChartsFollowWhatACIJobNames(t *testing.T) {
	fromCI := func(url, ref string) *event.Event {
		e := about(event.Push, url, ref)
		e.Sender = "generic"
		return e
	}
	const stable = "https://charts.example.com/stable"
	checkRules(t, argocd.Application, []rule{
		{name: "a classic Helm repository", spec: `source: {repoURL: "` + stable + `", chart: web, targetRevision: "1.2.*"}`,
			yes: events{fromCI(stable, "1.2.4"), fromCI(stable+"/web", "1.2.4"), image(stable+"/web", "1.2.4")},
			no:  events{fromCI(stable, "1.3.0"), fromCI(stable+"/api", "1.2.4"), fromCI(stable, "refs/heads/1.2.4"), tag(stable, "1.2.4")}},
		{name: "one at a host's root", spec: `source: {repoURL: "https://charts.example.com", chart: web, targetRevision: "*"}`,
			yes: events{fromCI("https://charts.example.com/web", "1.0.0"), fromCI("https://charts.example.com", "1.0.0")}},
		{name: "a registry without oci://", spec: `source: {repoURL: "oci://ghcr.io/acme/web", targetRevision: "1.0.0+a"}`,
			yes: events{fromCI("ghcr.io/acme/web", "1.0.0_a")}},
		{name: "tagPrefix is for Git", spec: `source: {repoURL: "oci://ghcr.io/acme/web", targetRevision: 1.x, tagPrefix: web-}`,
			yes: events{image("ghcr.io/acme/web", "1.2.0")}},
		{name: "Docker Hub", spec: `source: {repoURL: registry-1.docker.io/acme, chart: web, targetRevision: 1.x}`,
			yes: events{image("docker.io/acme/web", "1.2.0"), image("index.docker.io/acme/web", "1.2.0")}},
	})
}

func TestNamesWithNoURLMatchUnderAnyPathPrefix(t *testing.T) {
	named := func(url string) *event.Event {
		e := branch(url, "main")
		e.UnderPrefix = true
		return e
	}
	yes, no := events{named("example.com/acme/deploy")}, events{branch("example.com/acme/deploy", "main"), named("example.com/me/deploy"), named("example.org/acme/deploy")}
	checkRules(t, argocd.Application, []rule{{name: "a source", spec: `source: {repoURL: "https://example.com/tools/gitlab/acme/deploy.git"}`, yes: yes, no: no}})
	checkRules(t, argocd.ApplicationSet, []rule{{name: "a pattern", yes: yes, no: no,
		spec: generator(`{matrix: {generators: [{clusters: {}}, ` + git("https://example.com/gitlab/acme/{{name}}", "HEAD") + `]}}`)}})
}
