package match

import (
	"slices"

	"github.com/refnudge/refnudge/internal/repo"
)

// scopes are those of the named hooks that an event has come through.
type scopes struct {
	all     []repo.Scope
	aliases repo.Aliases
	// judged spares the work for the many objects that read one repository.
	judged map[repo.ID]bool
}

// cover reports whether each scope has all of id, under any of its names.
func (s *scopes) cover(id repo.ID) bool {
	covered, known := s.judged[id]
	if !known {
		names := s.aliases.Expand([]repo.ID{id})
		covered = !slices.ContainsFunc(s.all, func(scope repo.Scope) bool { return !slices.ContainsFunc(names, scope.Covers) })
		if s.judged == nil {
			s.judged = map[repo.ID]bool{}
		}
		s.judged[id] = covered
	}
	return covered
}

// own reports whether a subscription reads nothing outside the scopes.
func (s *scopes) own(sub *subscription) bool {
	return len(s.all) == 0 || s.cover(sub.filedUnder()) || s.cover(sub.repo)
}

// withholds reports whether the event's sender may not learn of a decision. An object
// that matched by a wide pattern is still named if it also matches within the scopes.
func (q *query) withholds(candidate *entry, d Decision) bool {
	if q.scopes.own(d.subscription) {
		return false
	}
	return d.verdict != affected || !slices.ContainsFunc(candidate.subscriptions, func(s subscription) bool {
		if !q.scopes.own(&s) {
			return false
		}
		v, _ := s.judge(q)
		return v == affected
	})
}
