package match

import (
	"slices"
	"strings"

	"github.com/refnudge/refnudge/internal/repo"
)

// underAnyPrefix adds the names that the repositories have in the index if their
// server is under a path prefix, such as /gitlab. It reads every bucket's name, which
// only the few events that give no URL need.
func (x *Index) underAnyPrefix(repos []repo.ID) []repo.ID {
	x.mu.RLock()
	defer x.mu.RUnlock()
	found := slices.Clip(repos)
	for where := range x.buckets {
		for rest, more := where.text, where.part != end; more; {
			_, rest, more = strings.Cut(rest, "/")
			for _, id := range repos {
				if rest != "" && (rest == id.Path || (where.part == start && strings.HasPrefix(id.Path, rest))) {
					found = append(found, repo.ID{Host: id.Host, Path: strings.TrimSuffix(where.text, rest) + id.Path})
				}
			}
		}
	}
	return found
}
