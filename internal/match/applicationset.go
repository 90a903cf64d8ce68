package match

import (
	"strings"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/repo"
)

// setReader collects the subscriptions of one ApplicationSet.
type setReader struct {
	*reading
	renderer *renderer
	paths    string
	// named are the repositories in refnudge/repos.
	named []repo.ID

	seen      map[subscription]bool
	revisions map[string]revision
}

func (r *reading) readSet(set *argocd.Object) {
	reader := &setReader{
		reading:   r,
		renderer:  newRenderer(r, set.Spec.GoTemplate),
		paths:     r.pathFilter(set.Filters.Paths, ""),
		seen:      map[subscription]bool{},
		revisions: map[string]revision{},
	}
	if r.precision == exact {
		reader.named = r.namedRepos(set.Filters.Repos)
	}
	for i := range set.Spec.Generators {
		reader.read(&set.Spec.Generators[i], nil)
	}
}

// namedRepos reads refnudge/repos. An entry such as jo.doe/deploy may start with
// a host or with an owner, and counts as both.
func (r *reading) namedRepos(annotation string) (named []repo.ID) {
	add := func(url string) {
		if id, ok := repo.Parse(url); ok && r.spend(itemCost) && r.keep(len(url)) {
			named = append(named, id)
		}
	}
	for entry := range strings.FieldsSeq(strings.NewReplacer(",", " ", ";", " ", "*", repo.Wildcard).Replace(annotation)) {
		first, _, _ := strings.Cut(entry, "/")
		if strings.ContainsAny(first, ".:"+repo.Wildcard) {
			add(entry)
		}
		if !strings.Contains(first, ":") {
			add(repo.Wildcard + "/" + entry)
		}
	}
	return named
}

// read subscribes to a generator, given the parameters that a matrix feeds it.
func (r *setReader) read(g *argocd.Generator, given *scope) {
	if !r.spend(itemCost) {
		return
	}
	render := r.renderer.locator(given)
	if g.Git != nil {
		r.hasGit = true
		r.add(render(g.Git.RepoURL), subscription{
			interest: commits, origin: "git generator", revision: r.sharedRevision(r.renderer.render(g.Git.Revision, given)),
		})
	}
	if place, ok := locate(g.PullRequest, render); ok {
		r.add(place.repository, subscription{interest: pullRequests, origin: "pullRequest generator", sender: place.sender})
	}
	if place, ok := locate(g.SCMProvider, render); ok {
		r.addOwner(place)
	}
	if g.Plugin != nil {
		r.add(repo.Wildcard, subscription{interest: anything, origin: "plugin generator"})
	}
	if g.Merge != nil {
		for i := range g.Merge.Generators {
			r.read(&g.Merge.Generators[i], given)
		}
	}
	if g.Matrix != nil && len(g.Matrix.Generators) > 0 {
		first, rest := &g.Matrix.Generators[0], g.Matrix.Generators[1:]
		r.read(first, given)
		for _, fed := range r.renderer.output(first, given) {
			for i := 0; i < len(rest) && !r.spent(); i++ {
				r.read(&rest[i], &scope{fed, given})
			}
		}
	}
}

// sharedRevision parses each text once, which also lets equal subscriptions compare equal.
func (r *setReader) sharedRevision(text string) revision {
	parsed, ok := r.revisions[text]
	if !ok {
		parsed = r.revision(text, "")
		r.revisions[text] = parsed
	}
	return parsed
}

func (r *setReader) addOwner(place place) {
	templated := strings.Contains(place.owner, repo.Wildcard)
	s := subscription{
		interest: repositories, origin: "scmProvider generator", sender: place.sender,
		allBranches: place.allBranches, directOnly: !place.subgroups && !templated,
	}
	if id, ok := repo.Parse(place.owner + "/" + repo.Wildcard); ok {
		s.repo = id
		r.narrowAndKeep(s, templated)
	}
}

func (r *setReader) add(url string, s subscription) {
	if id, ok := repo.Parse(url); ok {
		s.repo = id
		r.narrowAndKeep(s, id.IsPattern())
	}
}

func (r *setReader) narrowAndKeep(s subscription, uncertain bool) {
	narrowed := []repo.ID{{}}
	if uncertain && len(r.named) > 0 {
		narrowed = r.named
	}
	for _, s.named = range narrowed {
		if !r.spend(itemCost + len(s.repo.Host) + len(s.repo.Path) + len(s.named.Host) + len(s.named.Path) + len(s.revision.name)) {
			return
		}
		if r.seen[s] {
			continue
		}
		if r.precision != folded {
			r.seen[s] = true
		}
		// The filter is the same for all, and may be long, so it is not compared.
		filtered := s
		if s.interest == commits {
			filtered.paths = r.paths
		}
		r.subscribe(filtered)
	}
}
