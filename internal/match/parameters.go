package match

import (
	"maps"
	"slices"
	"strings"

	"github.com/refnudge/refnudge/internal/argocd"
)

// parameters is one result of a generator.
type parameters struct {
	values map[string]value
	// size is what a copy of values costs.
	size int
	// open is set if there may be further keys, from a source that cannot be read.
	open bool
}

// scope is what a matrix feeds its second child. It is nil outside any.
type scope struct {
	parameters
	// outer is the matrix around this one, which renders first.
	outer *scope
}

func unknownOutput() []parameters { return []parameters{{open: true}} }

// withKeys returns parameters that have no other keys, and whose values are unknown.
func withKeys(keys ...string) parameters {
	p := parameters{values: map[string]value{}}
	for _, key := range keys {
		p.values[key] = value{}
		p.size += itemCost + len(key)
	}
	return p
}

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

// output covers every result that a generator can yield. It may hold more, because
// selectors are not evaluated.
func (r *renderer) output(g *argocd.Generator, given *scope) []parameters {
	switch {
	case r.precision != exact || !r.spend(itemCost):
		return unknownOutput()
	case g.List != nil:
		return r.listOutput(g.List, given)
	case g.Clusters != nil && r.spend(2*elementCost):
		return []parameters{withKeys("name", "nameNormalized", "server", "project", "metadata", "values", "clusters")}
	case g.SCMProvider != nil:
		return r.providerOutput(g.SCMProvider, given)
	case g.Matrix != nil && len(g.Matrix.Generators) == 2:
		return r.matrixOutput(&g.Matrix.Generators[0], &g.Matrix.Generators[1], given)
	case g.Merge != nil && len(g.Merge.Generators) > 0:
		return r.mergeOutput(g.Merge, given)
	default:
		return unknownOutput()
	}
}

func (r *renderer) matrixOutput(first, second *argocd.Generator, given *scope) []parameters {
	var sets []parameters
	for _, left := range r.output(first, given) {
		if r.goTemplate && left.open {
			// The first child wins any key that it has. In the other style a conflict is an error.
			sets = append(sets, left)
			continue
		}
		for _, right := range r.output(second, &scope{left, given}) {
			if !r.spend(itemCost) {
				return unknownOutput()
			}
			sets = append(sets, r.over(left, right))
		}
	}
	return sets
}

func (r *renderer) mergeOutput(merge *argocd.Combination, given *scope) []parameters {
	// Only a list without a selector surely yields each of its overrides.
	if slices.ContainsFunc(merge.Generators[1:], func(g argocd.Generator) bool { return g.List == nil || g.Selector != nil }) {
		return unknownOutput()
	}
	identity := func(p parameters) (string, bool) {
		var id strings.Builder
		for _, key := range merge.MergeKeys {
			v := p.values[key]
			if !v.known || !r.spend(itemCost+len(key)+len(v.text)) {
				return "", false
			}
			id.WriteString(v.text + "\x00")
		}
		return id.String(), r.spend(itemCost) && !p.open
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
