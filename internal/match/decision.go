package match

import (
	"strings"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
)

// Decision is why one object is refreshed, or nearly was. It is worded only
// when it is shown.
type Decision struct {
	key          argocd.Key
	subscription *subscription
	verdict      verdict
	event        event.Kind
	ref          string
	filesKnown   bool
	// unsure is set if the object ran out of steps.
	unsure   bool
	withheld bool
}

// Key names the object.
func (d Decision) Key() argocd.Key { return d.key }

// Refresh tells a match from a near miss.
func (d Decision) Refresh() bool { return d.verdict == affected }

// Withheld reports whether the object reads more than the event's hooks speak for.
func (d Decision) Withheld() bool { return d.withheld }

// Reason words the decision for a person.
func (d Decision) Reason() string {
	s := d.subscription
	its := "its " + s.origin
	switch d.verdict {
	case otherHost:
		return "same path, but " + its + " is on `" + s.repo.Host + "`; if that is the same server, add it to REFNUDGE_HOST_ALIASES"
	case otherEvent:
		return "same repository, but " + its + " is not affected by " + eventPhrase(d.event)
	case otherRevision:
		if s.interest == repositories {
			return "same owner, but " + its + " " + s.followed()
		}
		return "same repository, but it " + s.followed()
	case otherPaths:
		return "same repository and revision, but no changed file is under `" + limits.Clip(s.paths) + "`"
	case paused:
		return "it has `argocd.argoproj.io/skip-reconcile`, so Argo CD would never take the refresh"
	default:
		return its + " " + d.cause() + s.scope()
	}
}

func (d Decision) cause() string {
	s := d.subscription
	switch {
	case d.unsure:
		return "is too costly to check against so many refs or files"
	case s.interest == dependency:
		return "names it, so its manifests are rendered again"
	case s.interest == anything:
		return "may depend on any push or pull request"
	case s.interest == repositories:
		return "lists repositories"
	case s.interest == pullRequests && d.event == event.PullRequest:
		return "lists pull requests"
	case d.event == event.Repository:
		return "reads the repository that changed"
	}
	cause := s.followed()
	if s.revision.versions != nil && d.ref != s.revision.name {
		cause += ", which `" + limits.Clip(d.ref) + "` satisfies"
	}
	switch {
	case s.paths == "":
		return cause
	case d.filesKnown:
		return cause + ", and a file under `" + limits.Clip(s.paths) + "` changed"
	default:
		return cause + ", and the delivery does not list every changed file"
	}
}

func (s *subscription) followed() string {
	switch r := &s.revision; {
	case s.allBranches:
		return "reads only branches"
	case s.interest == repositories:
		return "reads only default branches (allBranches is off)"
	case r.pinned:
		return "is pinned to `" + limits.Clip(r.name) + "`"
	case r.name == "" && s.interest == artifacts:
		return "follows any tag"
	case r.name == "":
		return "follows the default branch"
	case r.tagPrefix != "":
		return "follows `" + limits.Clip(r.name) + "` after the prefix `" + limits.Clip(r.tagPrefix) + "`"
	default:
		return "follows `" + limits.Clip(r.name) + "`"
	}
}

// scope names the pattern that let the repository through, if it took one.
func (s *subscription) scope() string {
	switch id := s.filedUnder(); {
	case id != s.repo:
		return " in `" + id.String() + "` (refnudge/repos)"
	case id.IsPattern() && s.interest != anything:
		return " in `" + id.String() + "`"
	default:
		return ""
	}
}

func eventPhrase(kind event.Kind) string {
	switch kind {
	case event.Repository:
		return "this change to it"
	case event.Artifact:
		return "a push to a registry"
	default:
		return "a " + strings.ReplaceAll(string(kind), "_", " ")
	}
}
