package match_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/match/costly"
)

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func put(t testing.TB, index *match.Index, o *argocd.Object) {
	t.Helper()
	if err := index.Put(o); err != nil {
		t.Fatal(err)
	}
}

func filtered(t fataler, name, paths string) *argocd.Object {
	return object(t, argocd.Application, name, `argocd.argoproj.io/manifest-generate-paths: "`+paths+`"`, following("main"))
}

func manyFiles(count int) *event.Event {
	return touching(strings.Fields(costly.Numbered(count, "docs/service-%d/values.yaml", " "))...)
}

func TestACostlyObjectIsNamedAndRefreshedMoreButOnlyForItsOwner(t *testing.T) {
	for _, c := range append(costly.Objects(1), costly.Objects(10)...) {
		t.Run(c.Name, func(t *testing.T) {
			index, o := match.NewIndex(nil), argocd.Decode(c.Kind, []byte(c.JSON))
			var err error
			// Ranges are parsed by regexp, whose pools the race detector keeps emptying.
			if bytes := allocatedBy(func() { err = index.Put(o) }); bytes > 64<<20 && !strings.HasPrefix(c.Name, "ranges") {
				t.Errorf("reading it allocated %d MiB", bytes>>20)
			}
			if problems := index.Inventory(1).Problems; o.Problem != nil || err == nil || len(problems) != 1 || problems[0].Message != err.Error() {
				t.Errorf("decoding said %v, Put %v, and the inventory %v", o.Problem, err, problems)
			}
			push := branch(costly.Repository, "main")
			push.Files, push.AllFiles = manyFiles(2900).Files, true
			if own, other := index.Match(push, 1).Targets, index.Match(branch(deploy, "main"), 1).Targets; len(own) != 1 || len(other) != 0 {
				t.Errorf("its own push refreshed %v, and another owner's %v", own, other)
			}
		})
	}
}

func TestASmallObjectGetsASmallBudget(t *testing.T) {
	ten := list(costly.Numbered(10, `{a: "%d"}`, ","))
	set := object(t, argocd.ApplicationSet, "it", "", generator(matrix(matrix(matrix(ten, ten), matrix(ten, ten)), git(deploy, "{{a}}"))))
	var err error
	if bytes := allocatedBy(func() { err = match.NewIndex(nil).Put(set) }); err == nil || bytes > 1<<20 {
		t.Errorf("%v after %d bytes", err, bytes)
	}
}

func TestALongPlainListIsReadExactly(t *testing.T) {
	elements := costly.Numbered(2000, "{name: web-%d}", ",")
	for _, first := range []string{list(elements), `{list: {elementsYaml: "[&a {name: api}, *a, ` + elements + `]"}}`} {
		put(t, match.NewIndex(nil), object(t, argocd.ApplicationSet, "it", "", goGenerator(matrix(first, git("https://github.com/acme/{{ .name | lower }}.git", "HEAD")))))
	}
}

func TestAMalformedObjectIsFiledAndPutSaysWhy(t *testing.T) {
	index := match.NewIndex(nil)
	if err := index.Put(object(t, argocd.ApplicationSet, "it", "", "generators: 3")); err == nil || index.Count(argocd.ApplicationSet) != 1 {
		t.Errorf("got %v", err)
	}
}

func TestTooManySourcesAreFollowedAsOnePatternWithNoGoal(t *testing.T) {
	sources := costly.Numbered(20_000, `{repoURL: "https://github.com/acme/r%d", targetRevision: dev}`, ",")
	index := match.NewIndex(nil)
	if index.Put(object(t, argocd.Application, "it", "", `sources: [`+sources+`, {repoURL: "oci://ghcr.io/a/b"}, {repoURL: "oci://quay.io/c/d"}]`)) == nil {
		t.Error("it was read exactly")
	}
	push := branch("github.com/acme/r19999", "dev")
	push.Refs[0].After = "abcdef0"
	for e, want := range map[*event.Event]int{push: 1, image("ghcr.io/a/b", "v1"): 1, image("quay.io/c/d", "v1"): 1, branch("github.com/other/r1", "dev"): 0} {
		if got := index.Match(e, 1).Targets; len(got) != want || (want == 1 && got[0].Goal != nil) {
			t.Errorf("%v: got %+v", e.Repos, got)
		}
	}
}

func TestObjectsThatCostAnEventTooMuchAreRefreshedAndSpareTheRest(t *testing.T) {
	tags := about(event.Push, deploy, strings.Fields(costly.Numbered(5000, "refs/tags/v1.0.%d", " "))...)
	for name, c := range map[string]struct {
		event  *event.Event
		costly func(name string) *argocd.Object
	}{
		"globs": {manyFiles(2900), func(name string) *argocd.Object { return filtered(t, name, costly.Numbered(40, "/*[x]%d*", ";")) }},
		"refs": {tags, func(name string) *argocd.Object {
			return object(t, argocd.Application, name, "", following(strings.Repeat(">1 ", 20)+">2"))
		}},
	} {
		index := match.NewIndex(nil)
		for i := range 100 {
			put(t, index, c.costly(fmt.Sprint("costly", i)))
		}
		got := index.Match(c.event, 1)
		if len(got.Targets) != 100 || got.Targets[0].Changed || !strings.Contains(got.Decisions[0].Reason(), "too costly") {
			t.Errorf("%s: %d targets, and %q", name, len(got.Targets), got.Decisions[0].Reason())
		}
		put(t, index, filtered(t, "plain", ".;/base/*.yaml"))
		if got := index.Match(c.event, 1); name == "globs" && got.NearMisses != 1 {
			t.Error("an ordinary filter was switched off")
		}
	}
}

func monorepo(t testing.TB) *match.Index {
	index := match.NewIndex(nil)
	for i := range 2000 {
		put(t, index, filtered(t, fmt.Sprint("app", i), fmt.Sprintf(".;/apps/service-%d;/*/team-%[1]d/*/values.yaml", i)))
	}
	return index
}

func TestAMonoreposFiltersHoldForALargePush(t *testing.T) {
	if got := monorepo(t).Match(manyFiles(2000), 1); got.NearMisses != 2000 {
		t.Errorf("%d were refreshed", len(got.Targets))
	}
}

func BenchmarkMatch(b *testing.B) {
	index := monorepo(b)
	for name, e := range map[string]*event.Event{"nothing": branch(deploy+"-old", "main"), "1 file": manyFiles(1), "2000 files": manyFiles(2000)} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				index.Match(e, 50)
			}
		})
	}
}

func TestManySmallObjectsThatSpendAllTheyMayKeepLittle(t *testing.T) {
	set := func(i, side int) *argocd.Object {
		product := matrix(list(costly.Numbered(side, `{a: "%d"}`, ",")), list(costly.Numbered(side, `{b: "%d"}`, ",")))
		return object(t, argocd.ApplicationSet, fmt.Sprint("set", i), "", generator(matrix(product, git(fmt.Sprint(deploy, i, "-{{a}}-{{b}}"), "HEAD"))))
	}
	side := 1
	for match.NewIndex(nil).Put(set(999, side+1)) == nil {
		side++
	}
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	index, before := match.NewIndex(nil), live()
	for i := range 1000 {
		put(t, index, set(i, side))
	}
	kept := (live() - before) >> 20
	t.Logf("%d sets of %d repositories each keep %d MiB", index.Count(argocd.ApplicationSet), side*side, kept)
	if kept > 48 {
		t.Error("that is too much")
	}
}
