package match

import (
	"slices"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

// Target is an object to refresh.
type Target struct {
	argocd.Key
	// HasGit is set for a set with a git generator, whose refs Argo CD caches.
	HasGit bool
	// Hydrate is set for an Application whose dry source changed.
	Hydrate bool
	// Hard is set for one whose manifests Argo CD would otherwise take from its cache.
	Hard bool
	// Changed is set for an Application that renders from a listed file.
	Changed bool
	// Withheld is set for one that reads more than the event's hooks speak for. It is
	// refreshed, but the sender is not told of it.
	Withheld bool
	// Goal is what its status should come to show. It is nil where that is not known.
	Goal *Goal
}

// Goal is the commit that some Applications should reach. They share it if they
// read the same ref at the same place.
type Goal struct {
	// Ref has the commit.
	Ref event.Ref
	// Repo is the repository as they name it, which may be a mirror.
	Repo repo.ID
	// Source is the place of the revision in their status.
	Source int
	// Sure is false if they may follow another ref, such as a higher tag.
	Sure bool
}

type goalKey struct {
	ref    *pushedRef
	repo   repo.ID
	source int
	sure   bool
}

func (q *query) target(filed *entry, s *subscription, ref *pushedRef) Target {
	target := Target{Key: filed.key, HasGit: filed.hasGit, Hydrate: s.hydrate}
	if target.Hard = slices.ContainsFunc(filed.subscriptions, q.reachesDependency); target.Hard {
		// No revision of its own shows that it has been rendered again.
		return target
	}
	if filed.key.Kind != argocd.Application || ref == nil {
		return target
	}
	target.Changed = len(q.event.Files) > 0 && slices.ContainsFunc(filed.subscriptions, q.changes) && !q.steps.spent()

	// A hydrated Application's status shows another branch's commit, and a chart's a version.
	if ref.After != "" && s.interest == commits && !s.hydrate && s.source != unknownSource {
		key := goalKey{ref, s.repo, s.source, s.revision.surelyFollows(ref)}
		if q.goals[key] == nil {
			q.goals[key] = &Goal{Ref: ref.Ref, Repo: key.repo, Source: key.source, Sure: key.sure}
		}
		target.Goal = q.goals[key]
	}
	return target
}

// changes reports whether the push lists a file that a source renders from.
func (q *query) changes(s subscription) bool {
	if !q.files.touch(s.reads, &q.steps) && !q.files.touch(s.paths, &q.steps) {
		return false
	}
	v, _ := s.judge(q)
	return v == affected
}

func (q *query) reachesDependency(s subscription) bool {
	return s.interest == dependency && s.isAffectedBy(q.event) && s.judgeRepo(q) == affected
}
