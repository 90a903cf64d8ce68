package main

import (
	"fmt"
	"strings"

	"github.com/refnudge/refnudge/test/harness"
)

// filteredApp is one of a monorepo's Applications, with a directory and a glob to follow.
func filteredApp(i int) string {
	paths := fmt.Sprintf(`annotations: {argocd.argoproj.io/manifest-generate-paths: ".;/shared/values-%d.yaml;/*/*/service-%[1]d.yaml"}`, i)
	return harness.App(appName(i), paths, harness.Source(harness.RepoURL("monorepo"), "main", fmt.Sprint("apps/service-", i)))
}

// templatedSet is, by turns, a matrix over a list of ten, and two kinds of wildcard.
func templatedSet(i int) string {
	name, feeder, url := fmt.Sprint("templated-", i), "{clusters: {}}", ""
	switch i % 3 {
	case 0:
		elements := harness.Many(10, func(j int) string { return fmt.Sprintf("{name: Team-%d-%d}", i, j) })
		feeder, url = "{list: {elements: ["+strings.Join(elements, ", ")+"]}}", harness.RepoURL("{{ .name | lower }}")
	case 1:
		url = harness.RepoURL(fmt.Sprintf("team-%d-{{ .name }}", i))
	default:
		url = fmt.Sprintf("https://github.com/{{ .name }}/deploy-%d", i)
	}
	matrix := "{matrix: {generators: [" + feeder + ", " + harness.GitGenerator(url, "HEAD") + "]}}"
	return harness.Set(name, matrix) + "  goTemplate: true\n"
}

// heavyApp has a status of 16 KB, as one with a hundred resources does.
func heavyApp(i int) string {
	resources := harness.Many(100, func(j int) string {
		return fmt.Sprintf(`{"group":"apps","version":"v1","kind":"Deployment","namespace":"production","name":"service-%d-component-%d","status":"Synced","health":{"status":"Healthy"}}`, i, j)
	})
	return ownApp(i) + `status: {"resources":[` + strings.Join(resources, ",") + "]}\n"
}

// ownApp follows a repository of its own.
func ownApp(i int) string {
	return harness.App(appName(i), "", harness.Source(harness.RepoURL(appName(i)), "HEAD", "."))
}

func appName(i int) string { return fmt.Sprint("app-", i) }

// deployed is the status of an Application that has come to rest on a commit.
func deployed(commit string) string { return "status: " + statusAt(commit) + "\n" }

func statusAt(commit string) string {
	return fmt.Sprintf(`{"sync":{"status":"Synced","revision":%q},"health":{"status":"Healthy"}}`, commit)
}

// monorepoApp has deployed the commit that a payload names.
func monorepoApp(i int) string {
	return harness.App(appName(i), "", harness.Source(harness.RepoURL("monorepo"), "main", "apps/"+appName(i))) + deployed(hash(0))
}
