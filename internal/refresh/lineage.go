package refresh

import (
	"slices"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/repo"
)

// order is how the revision that an Application shows stands to a commit.
type order uint8

const (
	unknown order = iota
	older
	same
	later
)

// lineage is which commit followed which on one ref, as far as deliveries have told.
// refnudge calls no Git host, so it has no other way to tell a later commit from an
// older one. Pushes may be recorded in any order, and more than once.
type lineage struct {
	moves []move
	// orders remembers answers until the next move, since a fleet asks the same few.
	orders map[move]order
}

type move struct{ from, to string }

func (l *lineage) record(ref event.Ref) {
	for _, from := range append(slices.Clip(ref.Commits), ref.Before) {
		if m := (move{from, ref.After}); from != "" && from != ref.After && !slices.Contains(l.moves, m) {
			l.moves, l.orders = append(l.moves, m), nil
		}
	}
	l.moves = l.moves[max(0, len(l.moves)-limits.RememberedMoves):]
}

func (l *lineage) compare(revision, commit string) order {
	if event.SameCommit(revision, commit) {
		return same
	}
	answer, known := l.orders[move{revision, commit}]
	if known {
		return answer
	}
	// After a force push each may lead to the other. Older is then the safe answer.
	if l.leads(revision, commit) {
		answer = older
	} else if l.leads(commit, revision) {
		answer = later
	}
	if l.orders == nil || len(l.orders) >= limits.RememberedMoves {
		l.orders = map[move]order{}
	}
	l.orders[move{revision, commit}] = answer
	return answer
}

func (l *lineage) leads(from, to string) bool {
	reached := []string{from}
	for i := 0; i < len(reached); i++ {
		for _, m := range l.moves {
			if m.from == reached[i] && !slices.Contains(reached, m.to) {
				reached = append(reached, m.to)
			}
		}
	}
	return slices.Contains(reached[1:], to)
}

// movedOnFrom reports whether the ref is known to have left a commit.
func (l *lineage) movedOnFrom(commit string) bool {
	return slices.ContainsFunc(l.moves, func(m move) bool { return m.from == commit })
}

// lineages are those of the refs that were pushed last.
type lineages struct {
	recent *simplelru.LRU[refKey, *lineage]
}

type refKey struct {
	repo repo.ID
	name string
}

func newLineages() lineages {
	// It fails only for a size that is not positive.
	recent, _ := simplelru.NewLRU[refKey, *lineage](limits.RememberedRefs, nil)
	return lineages{recent}
}

func (l lineages) record(e *event.Event, ref event.Ref) *lineage {
	key := refKey{e.Repos[0], ref.Name}
	found, ok := l.recent.Get(key)
	if !ok {
		found = &lineage{}
		l.recent.Add(key, found)
	}
	found.record(ref)
	return found
}

// Learn takes the order of commits from a push, whichever replica accepted it.
func (r *Refresher) Learn(e *event.Event) {
	r.update(func(time.Time) {
		for _, ref := range e.Refs {
			if ref.After != "" {
				r.lineages.record(e, ref)
			}
		}
	})
}

// Order reports whether a revision is known to be later than the commit that a push
// brought to a ref, or known to be older.
func (r *Refresher) Order(e *event.Event, ref event.Ref, revision string) (isLater, isOlder bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	known, ok := r.lineages.recent.Peek(refKey{e.Repos[0], ref.Name})
	if !ok {
		return false, false
	}
	stands := known.compare(revision, ref.After)
	return stands == later, stands == older
}
