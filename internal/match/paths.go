package match

import (
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/refnudge/refnudge/internal/limits"
)

// globSigns make a glob of a path.
const globSigns = `*?[\`

// pathFilter resolves a manifest-generate-paths annotation against a source's
// directory. Each entry of the result is a clean path from the repository's root.
func (r *reading) pathFilter(annotation, directory string) string {
	if r.precision != exact || !r.spend(len(annotation)) {
		return ""
	}
	var entries []string
	for entry := range strings.SplitSeq(annotation, ";") {
		switch entry = strings.TrimSpace(entry); {
		case entry == "":
			continue
		case path.IsAbs(entry):
			entry = path.Clean(entry)
		case r.spend(len(directory)):
			entry = path.Join("/", directory, entry)
		}
		if strings.ContainsAny(entry, globSigns) {
			r.spend(limits.GlobCost)
		}
		if !r.spend(itemCost) || !r.keep(len(entry)) {
			return ""
		}
		entries = append(entries, entry)
	}
	return strings.Join(entries, ";")
}

// What looking through a push's files costs, in steps.
const (
	searchSteps = 256
	matchSteps  = 32
	// bytesPerStep is how much text a step compares.
	bytesPerStep = 8
)

// fewFiles are quicker to try a glob on than to rule out together.
const fewFiles = 16

// changedFiles answers path filters by search, so that a large push against many
// filters does not cost their product.
type changedFiles struct {
	listed []string
	sorted []string
	// mirrored are the same names, each written backwards, to search by their ends.
	mirrored []string
	// text is all their names.
	text string
}

// touch reports whether a listed file is under one of the filter's entries,
// or may be, if the steps run out.
func (c *changedFiles) touch(filter string, steps *budget) bool {
	if filter == "" || len(c.listed) == 0 {
		return false
	}
	if c.sorted == nil {
		for _, file := range c.listed {
			c.sorted = append(c.sorted, strings.TrimPrefix(path.Clean(file), "/"))
		}
		slices.Sort(c.sorted)
		c.sorted = slices.Compact(c.sorted)
		c.text = strings.Join(c.sorted, "\n")
	}
	for entry := range strings.SplitSeq(filter, ";") {
		if !steps.spend(searchSteps + len(entry)) {
			return true
		}
		entry = strings.TrimPrefix(entry, "/")
		_, isFile := slices.BinarySearch(c.sorted, entry)
		if entry == "" || isFile || len(startingWith(c.sorted, entry+"/")) > 0 || c.fitGlob(entry, steps) {
			return true
		}
	}
	return false
}

func startingWith(sorted []string, prefix string) []string {
	first, _ := slices.BinarySearch(sorted, prefix)
	rest := sorted[first:]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i], prefix) })]
}

// noneEndsWith rules out a glob such as */*/web.yaml, whose start says nothing.
func (c *changedFiles) noneEndsWith(suffix string) bool {
	if c.mirrored == nil {
		for _, file := range c.sorted {
			c.mirrored = append(c.mirrored, backwards(file))
		}
		slices.Sort(c.mirrored)
	}
	return len(startingWith(c.mirrored, backwards(suffix))) == 0
}

func backwards(text string) string {
	letters := []byte(text)
	slices.Reverse(letters)
	return string(letters)
}

func (c *changedFiles) fitGlob(glob string, steps *budget) bool {
	start := strings.IndexAny(glob, globSigns)
	if start < 0 {
		return false
	}
	files := startingWith(c.sorted, glob[:start])
	end := glob[strings.LastIndexAny(glob, globSigns+"]")+1:]
	if len(files) >= fewFiles && (c.noneEndsWith(end) || c.lackPartOf(glob[start:], steps)) {
		return false
	}
	return slices.ContainsFunc(files, func(file string) bool {
		if !steps.spend(matchSteps + len(glob)*len(file)/bytesPerStep) {
			return true
		}
		matched, _ := path.Match(glob, file)
		return matched
	})
}

// lackPartOf reports whether the glob needs some literal text that no file has.
func (c *changedFiles) lackPartOf(glob string, steps *budget) bool {
	if class := strings.IndexAny(glob, `[\`); class >= 0 {
		glob = glob[:class]
	}
	for literal := range strings.FieldsFuncSeq(glob, func(r rune) bool { return r == '*' || r == '?' || r == '/' }) {
		if steps.spend(len(c.text)/bytesPerStep) && !strings.Contains(c.text, literal) {
			return true
		}
	}
	return false
}
