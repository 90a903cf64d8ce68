package match

import (
	"cmp"
	"strings"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/repo"
)

// applicationSubscriptions follows Argo CD's precedence: hydrator, sources, source.
func applicationSubscriptions(app *argocd.Object) []subscription {
	spec, paths := &app.Spec, app.Filters.ManifestPaths
	if hydrator := spec.SourceHydrator; hydrator != nil {
		sync := hydrator.SyncSource
		synced := argocd.Source{RepoURL: cmp.Or(sync.RepoURL, hydrator.DrySource.RepoURL), TargetRevision: sync.TargetBranch, Path: sync.Path}
		subscriptions := sourceSubscriptions("dry source", hydrator.DrySource, paths)
		for i := range subscriptions {
			subscriptions[i].hydrate = true
		}
		return append(subscriptions, sourceSubscriptions("sync source", synced, ".")...)
	}

	sources := spec.Sources
	if len(sources) == 0 && spec.Source != nil {
		sources = []argocd.Source{*spec.Source}
	}
	var subscriptions []subscription
	for i, source := range sources {
		for _, s := range sourceSubscriptions("source", source, paths) {
			s.source, s.reads = i, joinFilters(s.reads, lentFiles(source.Ref, sources))
			subscriptions = append(subscriptions, s)
		}
	}
	return subscriptions
}

// ownFiles are a source's directory and its Helm value files, as a path filter.
func ownFiles(source argocd.Source) string {
	var entries []string
	if source.Path != "" || source.Ref == "" {
		entries = append(entries, ".")
	}
	for _, file := range source.Helm.ValueFiles {
		if !strings.HasPrefix(file, "$") && !strings.Contains(file, "://") {
			entries = append(entries, file)
		}
	}
	return pathFilter(strings.Join(entries, ";"), source.Path)
}

// lentFiles are the value files that any source names as $ref/PATH, as a path filter.
func lentFiles(ref string, sources []argocd.Source) string {
	var entries []string
	for _, source := range sources {
		for _, file := range source.Helm.ValueFiles {
			if path, lent := strings.CutPrefix(file, "$"+ref+"/"); lent {
				entries = append(entries, path)
			}
		}
	}
	return pathFilter(strings.Join(entries, ";"), "")
}

func joinFilters(a, b string) string { return strings.Trim(a+";"+b, ";") }

func sourceSubscriptions(origin string, source argocd.Source, pathAnnotation string) []subscription {
	id, ok := repo.Parse(source.RepoURL)
	s := subscription{origin: origin, repo: id, revision: parseRevision(source.TargetRevision, source.TagPrefix)}
	inRegistry := strings.HasPrefix(source.RepoURL, "oci://") || (source.Chart != "" && !strings.Contains(source.RepoURL, "://"))

	var subscriptions []subscription
	switch {
	case inRegistry:
		s.interest = artifacts
		if ok {
			subscriptions = append(subscriptions, s)
		}
		if s.repo, ok = repo.Parse(strings.TrimSuffix(source.RepoURL, "/") + "/" + source.Chart); ok && source.Chart != "" {
			subscriptions = append(subscriptions, s)
		}
	case ok && source.Chart == "":
		// With a chart this would be a classic Helm repository, which sends no events.
		s.paths, s.reads = pathFilter(pathAnnotation, source.Path), ownFiles(source)
		subscriptions = append(subscriptions, s)
	}
	return subscriptions
}
