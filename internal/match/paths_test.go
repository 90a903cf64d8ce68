package match

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/refnudge/refnudge/test/seeded"
)

func TestSearchingTheFilesAgreesWithTryingEach(t *testing.T) {
	drawPath := func(pieces ...string) *rapid.Generator[string] {
		return rapid.Custom(func(t *rapid.T) string {
			segments := make([]string, rapid.IntRange(1, 3).Draw(t, "depth"))
			for i := range segments {
				segments[i] = pick(t, pieces...) + pick(t, pieces...)
			}
			return strings.Join(segments, "/")
		})
	}
	seeded.Check(t, func(t *rapid.T) {
		count := rapid.SampledFrom([]int{1, fewFiles, 80}).Draw(t, "count")
		files := rapid.SliceOfN(drawPath("a", "b", "c", "dd", "é"), count, count).Draw(t, "files")
		changed := changedFiles{listed: files}
		for _, entry := range rapid.SliceOfN(drawPath("a", "b", "c", "dd", "é", "*", "*", "?", "[ab]", `\c`), 20, 20).Draw(t, "entries") {
			want := slices.ContainsFunc(files, func(file string) bool {
				matched, _ := path.Match(entry, file)
				return matched || strings.HasPrefix(file, entry+"/")
			})
			if got := changed.touch("/"+entry, &budget{math.MaxInt}); got != want {
				t.Fatalf("%s: got %v", entry, got)
			}
		}
	})
}

func BenchmarkPathFilters(b *testing.B) {
	for _, size := range []struct{ files, filters int }{{1, 2000}, {2000, 2000}} {
		var files, filters []string
		for i := range size.files {
			files = append(files, fmt.Sprintf("docs/service-%d/values.yaml", i))
		}
		for i := range size.filters {
			filters = append(filters, fmt.Sprintf("/apps/service-%d;/*/team-%[1]d/*/values.yaml", i))
		}
		b.Run(fmt.Sprintf("%+v", size), func(b *testing.B) {
			for b.Loop() {
				changed := changedFiles{listed: files}
				if slices.ContainsFunc(filters, func(filter string) bool { return changed.touch(filter, &budget{math.MaxInt}) }) {
					b.Fatal("no filter should let these through")
				}
			}
		})
	}
}
