package match

import (
	"maps"
	"strings"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/repo"
)

// parameters is one result of a generator, under dotted keys.
type parameters struct {
	values map[string]string
	// size is what a copy of values costs.
	size int
	// open is set if there may be further keys, from a source that cannot be read.
	open bool
}

func unknownOutput() []parameters { return []parameters{{open: true}} }

// over returns p's values on top of base's.
func (r *renderer) over(p, base parameters) parameters {
	p.open = p.open || base.open
	if len(base.values) > 0 && r.spend(p.size+base.size) {
		merged := maps.Clone(base.values)
		maps.Copy(merged, p.values)
		p.values, p.size = merged, p.size+base.size
	}
	return p
}

// output returns what a generator yields, as far as its own text tells.
func (r *renderer) output(g *argocd.Generator, given parameters) []parameters {
	switch {
	case r.precision != exact || !r.spend(itemCost):
		return unknownOutput()
	case g.List != nil:
		return r.listOutput(g.List, given)
	case g.Matrix != nil && len(g.Matrix.Generators) == 2:
		return r.matrixOutput(&g.Matrix.Generators[0], &g.Matrix.Generators[1], given)
	case g.Merge != nil && len(g.Merge.Generators) > 0:
		return r.mergeOutput(g.Merge, given)
	default:
		return unknownOutput()
	}
}

func (r *renderer) matrixOutput(first, second *argocd.Generator, given parameters) []parameters {
	if r.goTemplate && (first.Plugin != nil || (first.Git != nil && len(first.Git.Files) > 0)) {
		// These can yield any key, and with Go templates the first child's value wins.
		return unknownOutput()
	}
	var sets []parameters
	for _, left := range r.output(first, given) {
		for _, right := range r.output(second, r.over(left, given)) {
			if !r.spend(itemCost) {
				return unknownOutput()
			}
			sets = append(sets, r.over(left, right))
		}
	}
	return sets
}

func (r *renderer) mergeOutput(merge *argocd.Combination, given parameters) []parameters {
	identity := func(p parameters) (string, bool) {
		var id strings.Builder
		for _, key := range merge.MergeKeys {
			if !r.spend(itemCost + len(key) + len(p.values[key])) {
				break
			}
			id.WriteString(p.values[key] + "\x00")
		}
		return id.String(), r.spend(itemCost) && !p.open && !strings.Contains(id.String(), repo.Wildcard)
	}

	sets := r.output(&merge.Generators[0], given)
	for i := range merge.Generators[1:] {
		overrides := map[string]parameters{}
		for _, override := range r.output(&merge.Generators[i+1], given) {
			id, certain := identity(override)
			if !certain {
				return unknownOutput()
			}
			overrides[id] = override
		}
		for j, base := range sets {
			id, certain := identity(base)
			if !certain {
				return unknownOutput()
			}
			sets[j] = r.over(overrides[id], base)
		}
	}
	return sets
}
