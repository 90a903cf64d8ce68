package match

import (
	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/limits"
)

// What the parts of an object cost, in bytes.
const (
	// itemCost is a map's entry, a slice's element or a step of a loop.
	itemCost = 64
	// subscriptionCost includes its place on a bucket.
	subscriptionCost = 320
	// parseCost is what a parser makes of each byte of YAML, a template or a range.
	parseCost = 64
)

// budget is what an object may still spend. Work is paid for before it is done,
// and once a payment has failed, so does every later one.
type budget struct{ left int }

func (b *budget) spend(cost int) bool {
	if !b.spent() {
		b.left -= cost
	}
	return !b.spent()
}

// keep pays for bytes that stay in the index.
func (b *budget) keep(bytes int) bool { return b.spend(bytes * limits.KeptByteCost) }

func (b *budget) spent() bool { return b.left < 0 }

// partSize is about the least JSON that a source, generator or element takes.
const partSize = 16

// sizeOf is about how much text an object has for matching to read.
func sizeOf(object *argocd.Object) int {
	spec, filters := &object.Spec, object.Filters
	size := len(filters.ManifestPaths) + len(filters.Paths) + len(filters.Repos) + sizeOfGenerators(spec.Generators)
	for _, source := range sourcesOf(spec) {
		size += partSize + len(source.RepoURL) + len(source.TargetRevision) + len(source.Path)
		for _, file := range source.Helm.ValueFiles {
			size += len(file)
		}
	}
	return size
}

func sizeOfGenerators(generators []argocd.Generator) (size int) {
	for i := range generators {
		g := &generators[i]
		size += partSize
		if g.Git != nil {
			size += len(g.Git.RepoURL) + len(g.Git.Revision)
		}
		if g.List != nil {
			size += len(g.List.ElementsYAML)
			for _, element := range g.List.Elements {
				size += len(element)
			}
		}
		for _, inner := range []*argocd.Combination{g.Matrix, g.Merge} {
			if inner != nil {
				size += sizeOfGenerators(inner.Generators)
			}
		}
	}
	return size
}
