package match

import (
	"path"
	"slices"
	"sort"
	"strings"
)

// pathFilter resolves a manifest-generate-paths annotation against a source's
// directory. Each entry of the result is a clean path from the repository's root.
func pathFilter(annotation, directory string) string {
	var entries []string
	for entry := range strings.SplitSeq(annotation, ";") {
		switch entry = strings.TrimSpace(entry); {
		case path.IsAbs(entry):
			entries = append(entries, path.Clean(entry))
		case entry != "":
			entries = append(entries, path.Join("/", directory, entry))
		}
	}
	return strings.Join(entries, ";")
}

// changedFiles answers path filters by search, so that a large push against many
// filters does not cost their product.
type changedFiles struct {
	listed []string
	sorted []string
	globs  *globSearch
}

// touch reports whether a listed file is under one of the filter's entries.
func (c *changedFiles) touch(filter string) bool {
	if filter == "" || len(c.listed) == 0 {
		return false
	}
	if c.sorted == nil {
		for _, file := range c.listed {
			c.sorted = append(c.sorted, strings.TrimPrefix(path.Clean(file), "/"))
		}
		slices.Sort(c.sorted)
		c.sorted = slices.Compact(c.sorted)
	}
	for entry := range strings.SplitSeq(filter, ";") {
		entry = strings.TrimPrefix(entry, "/")
		_, isFile := slices.BinarySearch(c.sorted, entry)
		if entry == "" || isFile || len(c.startingWith(entry+"/")) > 0 || c.fitGlob(entry) {
			return true
		}
	}
	return false
}

func (c *changedFiles) startingWith(prefix string) []string {
	first, _ := slices.BinarySearch(c.sorted, prefix)
	rest := c.sorted[first:]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i], prefix) })]
}

func (c *changedFiles) fitGlob(glob string) bool {
	start := strings.IndexAny(glob, `*?[\`)
	if start < 0 {
		return false
	}
	if files := c.startingWith(glob[:start]); len(files) < fewFiles {
		return anyFits(glob, files)
	}
	if c.globs == nil {
		c.globs = newGlobSearch(c.sorted)
	}
	return c.globs.anyFits(glob)
}
