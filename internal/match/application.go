package match

import (
	"cmp"
	"strings"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/repo"
)

// readApplication follows Argo CD's precedence: hydrator, sources, source.
func (r *reading) readApplication(app *argocd.Object) {
	sources, paths := sourcesOf(&app.Spec), app.Filters.ManifestPaths
	defer r.readDependencies(app.Filters.Repos)
	if app.Spec.SourceHydrator != nil {
		r.readSource(sources[0], paths, subscription{origin: "dry source", hydrate: true})
		r.readSource(sources[1], ".", subscription{origin: "sync source"})
		return
	}
	for i := 0; i < len(sources) && !r.spent(); i++ {
		r.readSource(sources[i], paths, subscription{origin: "source", source: i, reads: r.lentFiles(sources[i].Ref, sources)})
	}
}

// readDependencies subscribes to what Argo CD cannot see an Application read, such as
// a Kustomize remote base. Nothing says which ref it reads, so any counts.
func (r *reading) readDependencies(annotation string) {
	for _, id := range r.namedRepos(annotation) {
		r.subscribe(subscription{interest: dependency, origin: "`refnudge/repos`", repo: id, source: unknownSource})
	}
}

// sourcesOf returns the sources that count. A hydrator's are its dry and its sync source.
func sourcesOf(spec *argocd.Spec) []argocd.Source {
	switch {
	case spec.SourceHydrator != nil:
		dry, sync := spec.SourceHydrator.DrySource, spec.SourceHydrator.SyncSource
		return []argocd.Source{dry, {RepoURL: cmp.Or(sync.RepoURL, dry.RepoURL), TargetRevision: sync.TargetBranch, Path: sync.Path}}
	case len(spec.Sources) == 0 && spec.Source != nil:
		return []argocd.Source{*spec.Source}
	default:
		return spec.Sources
	}
}

// ownFiles are a source's directory and its Helm value files, as a path filter.
func (r *reading) ownFiles(source argocd.Source) string {
	var entries []string
	if source.Path != "" || source.Ref == "" {
		entries = append(entries, ".")
	}
	for _, file := range source.Helm.ValueFiles {
		if !strings.HasPrefix(file, "$") && !strings.Contains(file, "://") {
			entries = append(entries, file)
		}
	}
	return r.pathFilter(strings.Join(entries, ";"), source.Path)
}

// lentFiles are the value files that any source names as $ref/PATH, as a path filter.
func (r *reading) lentFiles(ref string, sources []argocd.Source) string {
	if ref == "" || r.precision != exact {
		return ""
	}
	var entries []string
	prefix := "$" + ref + "/"
	for i := range sources {
		files := sources[i].Helm.ValueFiles
		if !r.spend(itemCost + len(files)*len(prefix)) {
			return ""
		}
		for _, file := range files {
			if path, lent := strings.CutPrefix(file, prefix); lent {
				entries = append(entries, path)
			}
		}
	}
	return r.pathFilter(strings.Join(entries, ";"), "")
}

// readSource completes s, and subscribes to it.
func (r *reading) readSource(source argocd.Source, pathAnnotation string, s subscription) {
	id, ok := repo.Parse(source.RepoURL)
	if s.repo = id; source.Chart == "" && !strings.HasPrefix(source.RepoURL, "oci://") {
		if ok {
			s.revision = r.revision(source.TargetRevision, source.TagPrefix)
			s.paths, s.reads = r.pathFilter(pathAnnotation, source.Path), strings.Trim(r.ownFiles(source)+";"+s.reads, ";")
			r.subscribe(s)
		}
		return
	}

	// A delivery may name the registry or Helm repository, or the chart in it. Argo CD
	// reads tagPrefix for Git alone.
	s.interest, s.revision = artifacts, r.revision(source.TargetRevision, "")
	if ok {
		r.subscribe(s)
	}
	if s.repo, ok = repo.Parse(strings.TrimSuffix(source.RepoURL, "/") + "/" + source.Chart); ok && source.Chart != "" {
		r.subscribe(s)
	}
}
