package match

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/repo"
)

// Inventory is what the index holds.
type Inventory struct {
	ApplicationSets int `json:"applicationSets"`
	Applications    int `json:"applications"`
	RepositoryCount int `json:"repositoryCount"`
	ProblemCount    int `json:"problemCount"`
	// Repositories are the most followed.
	Repositories []Followed `json:"repositories"`
	// Problems are the objects that could be read only in part, or not exactly.
	Problems []Problem `json:"problems"`
}

// Followed is a repository or a pattern, and how many objects depend on it.
type Followed struct {
	Repository string  `json:"repository"`
	Objects    int     `json:"objects"`
	ID         repo.ID `json:"-"`
	// LastHeard is for the caller to fill in, because the index knows no deliveries.
	LastHeard time.Time `json:"lastHeard,omitzero"`
}

// Problem is what could not be read of an object.
type Problem struct {
	argocd.Key
	Message string `json:"message"`
}

// Inventory summarises the index, with at most limit rows in each list.
func (x *Index) Inventory(limit int) Inventory {
	type tally struct {
		objects int
		last    *entry
	}
	inventory := Inventory{Repositories: []Followed{}, Problems: []Problem{}}
	tallies := map[repo.ID]tally{}

	x.mu.RLock()
	inventory.ApplicationSets, inventory.Applications = x.counts[argocd.ApplicationSet], x.counts[argocd.Application]
	entries := slices.Collect(maps.Values(x.entries))
	x.mu.RUnlock()

	for _, filed := range entries {
		if filed.problem != nil {
			inventory.Problems = append(inventory.Problems, Problem{filed.key, filed.problem.Error()})
		}
		for i := range filed.subscriptions {
			if id := filed.subscriptions[i].filedUnder(); tallies[id].last != filed {
				tallies[id] = tally{tallies[id].objects + 1, filed}
			}
		}
	}

	for id, counted := range tallies {
		inventory.Repositories = append(inventory.Repositories, Followed{Repository: id.String(), Objects: counted.objects, ID: id})
	}
	slices.SortFunc(inventory.Repositories, func(a, b Followed) int {
		return cmp.Or(b.Objects-a.Objects, strings.Compare(a.Repository, b.Repository))
	})
	slices.SortFunc(inventory.Problems, func(a, b Problem) int { return a.Compare(b.Key) })
	inventory.RepositoryCount, inventory.ProblemCount = len(tallies), len(inventory.Problems)
	inventory.Repositories = inventory.Repositories[:min(limit, len(tallies))]
	inventory.Problems = inventory.Problems[:min(limit, len(inventory.Problems))]
	return inventory
}
