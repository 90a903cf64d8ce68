package hooks_test

import (
	"fmt"
	"testing"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/hooks"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/repo"
)

func teamA() *hooks.Hook {
	return &hooks.Hook{Name: "a", Scope: repo.Scope{{Host: "h", Path: "a/" + repo.Wildcard}}}
}

func TestOnlyNamesWithinTheScopeAreKept(t *testing.T) {
	for name, want := range map[repo.ID]string{
		repo.At("h", "A/X.git"):          "[h/a/x]",
		repo.At("", "a/x"):               "[h/a/x]",
		repo.At("other", "a/x"):          "[]",
		repo.At("h", "ab/x"):             "[]",
		repo.At("h", "a/../b/x"):         "[]",
		repo.At("h", "a/%2e%2e/b/x"):     "[]",
		repo.At("h", "a/%252e%252e/b/x"): "[]",
		repo.At("h", `a/..\b/x`):         "[]",
		repo.At("h", "a/"+repo.Wildcard): "[]",
		repo.At(repo.Wildcard, "a/x"):    "[]",
	} {
		e := event.Event{Hook: "b", Repos: []repo.ID{repo.At("h", "b/x"), name}}
		refused := teamA().Admit(&e)
		if got := fmt.Sprint(e.Repos); got != want || (refused != nil) != (want == "[]") || e.Hook != "a" {
			t.Errorf("%s: hook %s kept %s and refused with %v, want %s", name, e.Hook, got, refused, want)
		}
	}
}

func TestAMessageKeepsItsScopesButNotItsHook(t *testing.T) {
	for hook, scopes := range map[*hooks.Hook]int{{}: 1, teamA(): 2} {
		e := event.Event{Hook: "b", Scopes: []repo.Scope{teamA().Scope}, Repos: []repo.ID{repo.At("h", "a/x")}}
		if refused := hook.Admit(&e); refused != nil || e.Hook != hook.Name || len(e.Scopes) != scopes {
			t.Errorf("hook %q: %v, %+v", hook.Name, refused, e)
		}
	}
}

func TestAScopeReachesAnAliasButNoOtherTeamsPrefix(t *testing.T) {
	index := match.NewIndex(repo.Aliases{{{Host: "mirror"}, {Host: "h"}}})
	for name, url := range map[string]string{"mirrored": "https://mirror/a/x", "theirs": "https://h/b/a/x"} {
		_ = index.Put(argocd.Decode(argocd.Application, fmt.Appendf(nil, `{"metadata":{"name":%q},"spec":{"source":{"repoURL":%q}}}`, name, url)))
	}
	e := event.Event{Kind: event.Repository, Change: event.Existence, UnderPrefix: true, Repos: []repo.ID{repo.At("", "a/x")}}
	if got := index.Match(&e, 0).Targets; len(got) != 2 {
		t.Fatalf("with no scope: %v", got)
	}
	teamA().Admit(&e)
	if got := index.Match(&e, 0).Targets; len(got) != 1 || got[0].Name != "mirrored" || got[0].Withheld {
		t.Errorf("with a scope: %v", got)
	}
}

func TestASenderThatCannotTakeA403IsIgnoredWithTheReason(t *testing.T) {
	e := &event.Event{Sender: "distribution", Repos: []repo.ID{repo.At("h", "b/x")}}
	if refused := teamA().Admit(e); refused != nil || e.Ignored == "" || len(e.Repos) > 0 {
		t.Errorf("got %+v, %+v", refused, e)
	}
}
