package match

import (
	"cmp"
	"math"
	"strings"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

// Description says what would refresh an object.
type Description struct {
	argocd.Key
	Triggers []Trigger `json:"triggers"`
	// Skipped says why it is not refreshed even by those.
	Skipped string `json:"skipped,omitempty"`
	// Problem says what could not be read of it, or not exactly.
	Problem string `json:"problem,omitempty"`
}

// Trigger is one repository of a source or a generator.
type Trigger struct {
	From       string `json:"from"`
	Repository string `json:"repository"`
	// NarrowedTo is the entry of refnudge/repos that the repository must fit too.
	NarrowedTo string `json:"narrowedTo,omitempty"`
	// Events is empty for a pinned revision.
	Events []event.Kind `json:"events"`
	// Revision is empty if any counts, and Paths likewise.
	Revision  string   `json:"revision,omitempty"`
	TagPrefix string   `json:"tagPrefix,omitempty"`
	Paths     []string `json:"paths,omitempty"`
}

// Describe reads an object as the index does, and words what it found.
func Describe(object *argocd.Object) Description {
	filed := newEntry(object)
	d := Description{Key: filed.key, Triggers: []Trigger{}}
	if filed.paused {
		d.Skipped = Decision{subscription: &subscription{}, verdict: paused}.Reason()
	}
	if filed.problem != nil {
		d.Problem = filed.problem.Error()
	}
	for i := range filed.subscriptions {
		d.Triggers = append(d.Triggers, filed.subscriptions[i].trigger())
	}
	return d
}

func (s *subscription) trigger() Trigger {
	t := Trigger{
		From: strings.Trim(s.origin, "`"), Repository: s.repo.String(), NarrowedTo: s.named.String(), Events: s.events(),
		Revision: s.revision.name, TagPrefix: s.revision.tagPrefix,
	}
	switch {
	case s.allBranches:
		t.Revision = "refs/heads/" + repo.Wildcard
	case s.interest == commits, s.interest == repositories:
		t.Revision = cmp.Or(t.Revision, "HEAD")
	}
	if s.paths != "" {
		t.Paths = strings.Split(s.paths, ";")
	}
	return t
}

// events asks judge about the widest event of each kind, so that the two cannot disagree.
func (s *subscription) events() []event.Kind {
	anywhere := *s
	anywhere.repo, anywhere.named, anywhere.directOnly = repo.ID{Host: repo.Wildcard}, repo.ID{}, false
	kinds := []event.Kind{}
	for _, kind := range []event.Kind{event.Push, event.PullRequest, event.Artifact, event.Repository} {
		q := newQuery(&event.Event{Kind: kind, Change: event.Existence, Refs: []event.Ref{{Type: event.EveryRef}}}, []repo.ID{{Host: "host", Path: "path"}})
		q.steps = budget{math.MaxInt}
		if v, _ := anywhere.judge(q); v == affected {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}
