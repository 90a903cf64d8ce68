package match

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/repo"
)

// precision is how closely an object is read. Each matches all that the one before does.
type precision uint8

const (
	exact precision = iota
	// loose reads no lists and no filters. refnudge/repos goes too: it would narrow
	// the wildcards that stand for a list's repositories, which it need not name.
	loose
	// folded keeps one pattern for each interest. It needs no budget, because it
	// looks at each source or generator once and parses only its URL.
	folded
)

// problem says what a reading gave up, if anything.
func (p precision) problem() error {
	const cause = "too large or complex to match exactly, so "
	switch p {
	case loose:
		return errors.New(cause + "its templates count as wildcards and its filters are ignored")
	case folded:
		return errors.New(cause + "it follows every ref under the owner or host that its repositories share")
	default:
		return nil
	}
}

// reading collects an object's subscriptions at one precision. If the budget runs
// out, they are incomplete and the reading is thrown away.
type reading struct {
	budget
	precision     precision
	subscriptions []subscription
	// hasGit is set by any git generator, whatever repository it reads.
	hasGit bool
}

// newEntry reads an object as closely as its budget allows.
func newEntry(object *argocd.Object) *entry {
	allowed := budget{limits.BudgetFor(sizeOf(object))}
	for p := exact; ; p++ {
		r := &reading{budget: allowed, precision: p}
		if p == folded {
			r.left = math.MaxInt
		}
		if object.Kind == argocd.ApplicationSet {
			r.readSet(object)
		} else {
			r.readApplication(object)
		}
		if !r.spent() {
			return &entry{
				key: object.Key, paused: object.Paused, subscriptions: r.subscriptions, hasGit: r.hasGit,
				problem: errors.Join(object.Problem, p.problem()),
			}
		}
	}
}

func (r *reading) subscribe(s subscription) {
	// Unless copied, these would keep the object's decoded text alive.
	s.repo = repo.ID{Host: strings.Clone(s.repo.Host), Path: strings.Clone(s.repo.Path)}
	if r.precision == folded {
		r.fold(s)
	} else if r.keep(subscriptionCost + len(s.repo.Host) + len(s.repo.Path)) {
		r.subscriptions = append(r.subscriptions, s)
	}
}

// fold widens the subscription that has the same interest, so that it covers s too.
func (r *reading) fold(s subscription) {
	at := slices.IndexFunc(r.subscriptions, func(kept subscription) bool { return kept.interest == s.interest && kept.hydrate == s.hydrate })
	if at >= 0 {
		r.subscriptions[at].repo = r.subscriptions[at].repo.Widen(s.repo)
		return
	}
	r.subscriptions = append(r.subscriptions, subscription{
		interest: s.interest, origin: s.origin, repo: s.repo, hydrate: s.hydrate,
		revision: revision{name: repo.Wildcard}, source: unknownSource, allBranches: s.interest == repositories,
	})
}

func (r *reading) revision(text, tagPrefix string) revision {
	if r.precision == folded || !r.keep(len(text)+len(tagPrefix)) {
		return revision{}
	}
	parsed := parseRevision(text, tagPrefix)
	if parsed.versions != nil {
		r.keep(parseCost * len(text))
	}
	return parsed
}
