// Package match decides which objects an event affects, and why. It does no I/O.
package match

import (
	"slices"
	"strings"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

// interest is what a subscription depends on.
type interest uint8

const (
	commits      interest = iota // a Git source or a git generator
	artifacts                    // an OCI source or a Helm chart
	pullRequests                 // a pullRequest generator
	repositories                 // an scmProvider generator
	dependency                   // what refnudge/repos names on an Application
	anything                     // a plugin generator
)

// subscription is one source or generator, reduced to what an event is checked
// against. It is never changed once indexed.
type subscription struct {
	interest interest
	// origin words where it came from, such as "git generator".
	origin string
	repo   repo.ID
	// named, from refnudge/repos, must cover the repository too.
	named repo.ID
	// sender is the only one whose events count when they do not name their host.
	sender   string
	revision revision
	// paths are pathFilter entries, separated by ";".
	paths string
	// reads are the paths, written likewise, that the source is known to render from.
	reads string
	// source is the place of its revision in an Application's status, or unknownSource.
	source int
	// directOnly leaves out repositories in subgroups.
	directOnly  bool
	allBranches bool
	hydrate     bool
}

// unknownSource is the source of a subscription that stands for several.
const unknownSource = -1

// filedUnder is the narrowest pattern that the subscription's repositories fit.
func (s *subscription) filedUnder() repo.ID {
	if s.named != (repo.ID{}) {
		return s.named
	}
	return s.repo
}

// verdict is how close an event came to a subscription; greater is closer.
type verdict uint8

const (
	unrelated verdict = iota
	otherHost
	otherEvent
	otherRevision
	otherPaths
	paused
	affected
)

// judge returns the verdict and, for a push that gets that far, the ref that did.
func (s *subscription) judge(q *query) (verdict, *pushedRef) {
	if v := s.judgeRepo(q); v != affected {
		return v, nil
	}
	e := q.event
	switch {
	case e.Kind == event.Push && (s.interest == commits || s.interest == repositories),
		e.Kind == event.PullRequest && s.interest == commits && s.revision.namesRequest(),
		s.interest == artifacts && mayBeArtifact(e):
		return s.judgeRefs(q)
	case s.isAffectedBy(e):
		return affected, nil
	case s.repo.IsPattern():
		return unrelated, nil
	default:
		return otherEvent, nil
	}
}

func (s *subscription) judgeRepo(q *query) verdict {
	// The annotation and the generator may each know the repository by another of its URLs.
	if s.named != (repo.ID{}) && !slices.ContainsFunc(q.repos, s.named.Covers) {
		return unrelated
	}
	best := unrelated
	for _, id := range q.repos {
		switch {
		case id.Host == "" && s.sender != "" && s.sender != q.event.Sender:
		case s.directOnly && strings.Count(id.Path, "/") != strings.Count(s.repo.Path, "/"):
		case s.repo.Covers(id):
			return affected
		case s.repo.Path == id.Path && strings.Contains(id.Path, "/"):
			best = otherHost
		}
	}
	return best
}

// isAffectedBy judges the events whose refs do not matter to s.
func (s *subscription) isAffectedBy(e *event.Event) bool {
	switch s.interest {
	case anything:
		return e.Kind == event.Push || e.Kind == event.PullRequest
	case dependency:
		return e.Kind == event.Push || e.Kind == event.Artifact
	case repositories:
		return e.Kind == event.Repository
	case pullRequests:
		return e.Kind == event.PullRequest || (e.Kind == event.Repository && e.Change == event.Existence)
	case commits:
		return e.Kind == event.Repository && !s.revision.pinned &&
			(e.Change == event.Existence || (e.Change == event.DefaultBranch && s.revision.mayBeHead()))
	default:
		return false
	}
}

func (s *subscription) judgeRefs(q *query) (verdict, *pushedRef) {
	for i := range q.refs {
		ref := &q.refs[i]
		if !q.steps.spend(s.revision.stepsFor(ref)) {
			return affected, nil
		}
		if !s.follows(ref) {
			continue
		}
		if s.paths != "" && q.event.AllFiles && !q.files.touch(s.paths, &q.steps) {
			return otherPaths, ref
		}
		return affected, ref
	}
	return otherRevision, nil
}

func (s *subscription) follows(ref *pushedRef) bool {
	switch {
	case s.interest == repositories:
		return ref.mayBeDefault || (s.allBranches && ref.MayBe(event.Branch))
	case s.interest == artifacts && (s.revision.name == "" || !ref.MayBe(event.Tag)):
		return ref.MayBe(event.Tag)
	default:
		return s.revision.follows(ref)
	}
}
