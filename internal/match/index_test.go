package match

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
	"github.com/refnudge/refnudge/test/seeded"
)

func pick(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }

func drawSet(t *rapid.T, name string) *argocd.Object {
	var generators []json.RawMessage
	for range rapid.IntRange(0, 3).Draw(t, "generators") {
		host, owner, repository := pick(t, "a.example", "b.example", "{{h}}"), pick(t, "x", "xy", "x/y", "{{o}}", "x{{o}}"), pick(t, "r", "rs", "{{r}}", "{{r}}s")
		generators = append(generators, json.RawMessage(pick(t,
			fmt.Sprintf(`{"git":{"repoURL":"https://%s/%s/%s","revision":%q}}`, host, owner, repository, pick(t, "HEAD", "dev")),
			fmt.Sprintf(`{"pullRequest":{"gitea":{"api":%q,"owner":%q,"repo":%q}}}`, host, owner, repository),
			fmt.Sprintf(`{"scmProvider":{"gitlab":{"api":%q,"group":%q}}}`, host, owner),
			`{"plugin":{}}`,
		)))
	}
	listed, _ := json.Marshal(generators)
	return argocd.Decode(argocd.ApplicationSet, fmt.Appendf(nil, `{"metadata":{"name":%q,"annotations":{"refnudge/repos":%q}},"spec":{"generators":%s}}`,
		name, pick(t, "", "", "a.example/x/r", "x/*,*/rs"), listed))
}

func TestTheIndexFindsWhatAPlainScanFinds(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		index := NewIndex(nil)
		for range rapid.IntRange(1, 30).Draw(t, "changes") {
			if set := drawSet(t, pick(t, "a", "b", "c", "d", "e", "f")); pick(t, "put", "put", "put", "remove") == "put" {
				_ = index.Put(set)
			} else {
				index.Remove(set.Key)
			}
		}
		e := &event.Event{Sender: "gitlab", Kind: event.Kind(pick(t, "push", "pull_request", "repository")), DefaultBranch: "main",
			Refs: []event.Ref{event.ParseRef(pick(t, "main", "dev"))}}
		for range rapid.IntRange(1, 3).Draw(t, "names") {
			e.Repos = append(e.Repos, repo.ID{Host: pick(t, "a.example", "b.example", ""), Path: pick(t, "x", "xy", "x/y") + "/" + pick(t, "r", "rs")})
		}

		got := index.Match(e, math.MaxInt)
		want := newQuery(e, e.Repos).decide(slices.SortedFunc(maps.Values(index.entries), compareEntries), math.MaxInt)
		if !slices.Equal(got.Targets, want.Targets) {
			t.Fatalf("the index found %v, and a scan %v", got.Targets, want.Targets)
		}

		for key := range index.entries {
			index.Remove(key)
		}
		if len(index.buckets)+len(index.affixLengths)+index.Count(argocd.ApplicationSet) != 0 {
			t.Fatalf("an emptied index still holds %v and %v", index.buckets, index.affixLengths)
		}
	})
}
