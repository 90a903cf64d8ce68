package match

import (
	"slices"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/repo"
)

// Result is what an event affects.
type Result struct {
	// Targets are all the objects to refresh, sets first.
	Targets    []Target
	NearMisses int
	// WithheldMisses are those of the NearMisses that the sender may not learn of.
	WithheldMisses int
	// Decisions explain the first Targets, in order, and then the nearest misses.
	Decisions []Decision
	// Misses are the few nearest, however many Targets there are.
	Misses []Decision
}

// query is an event with what every subscription would work out about it.
type query struct {
	event  *event.Event
	repos  []repo.ID
	refs   []pushedRef
	files  changedFiles
	goals  map[goalKey]*Goal
	scopes scopes
	// steps are left to the object that is being judged. Without them it is refreshed.
	steps budget
}

func newQuery(e *event.Event, repos []repo.ID) *query {
	return &query{event: e, repos: repos, refs: refsOf(e), files: changedFiles{listed: e.Files}, goals: map[goalKey]*Goal{}}
}

// Match finds what the event affects, and keeps at most limit decisions.
func (x *Index) Match(e *event.Event, limit int) Result {
	if e.Ignored != "" {
		return Result{}
	}
	repos := x.aliases.Expand(e.Repos)
	within := scopes{all: e.Scopes, aliases: x.aliases}
	if e.UnderPrefix {
		// A prefix may as well be another team's group.
		repos = slices.DeleteFunc(slices.Clone(x.underAnyPrefix(repos)), func(id repo.ID) bool { return !within.cover(id) })
	}
	candidates := x.candidates(repos)
	if len(candidates) == 0 {
		return Result{}
	}
	q := newQuery(e, repos)
	q.scopes = within
	return q.decide(candidates, limit)
}

func (q *query) decide(candidates []*entry, limit int) Result {
	var (
		result    Result
		byVerdict [affected + 1][]Decision
	)
	shared := limits.SharedSteps
	for _, candidate := range candidates {
		granted := min(limits.AssuredSteps+shared, limits.ObjectSteps)
		q.steps = budget{granted}
		decision, ref := q.decideOne(candidate)
		decision.withheld = decision.verdict != unrelated && q.withholds(candidate, decision)
		if decision.verdict == affected {
			target := q.target(candidate, decision.subscription, ref)
			target.Withheld = decision.withheld
			result.Targets = append(result.Targets, target)
		}
		shared -= max(granted-max(q.steps.left, 0)-limits.AssuredSteps, 0)
		if decision.verdict == unrelated {
			continue
		}
		if decision.verdict != affected {
			result.NearMisses++
			if decision.withheld {
				result.WithheldMisses++
			}
		}
		if kept := &byVerdict[decision.verdict]; len(*kept) < limit {
			*kept = append(*kept, decision)
		}
	}
	slices.Reverse(byVerdict[:])
	result.Decisions, result.Misses = keep(byVerdict[:], limit), keep(byVerdict[1:], limits.LoggedMisses)
	return result
}

// keep copies the first decisions. The history holds on to them, and must not hold
// all of a replaced object with them.
func keep(groups [][]Decision, limit int) (kept []Decision) {
	for _, group := range groups {
		kept = append(kept, group[:min(len(group), limit-len(kept))]...)
	}
	for i := range kept {
		kept[i].subscription = new(*kept[i].subscription)
	}
	return kept
}

// decideOne returns the decision of the subscription that came closest, and the ref
// that it follows. A dry source comes first, so no later subscription can add to a match.
func (q *query) decideOne(candidate *entry) (closest Decision, followed *pushedRef) {
	for i := 0; i < len(candidate.subscriptions) && closest.verdict != affected; i++ {
		s := &candidate.subscriptions[i]
		if v, ref := s.judge(q); v > closest.verdict {
			closest = Decision{key: candidate.key, subscription: s, verdict: v, event: q.event.Kind, filesKnown: q.event.AllFiles, unsure: q.steps.spent()}
			followed = ref
		}
	}
	if followed != nil {
		closest.ref = followed.Name
	}
	if closest.verdict == affected && candidate.paused {
		closest.verdict = paused
	}
	return closest, followed
}
