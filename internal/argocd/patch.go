package argocd

import (
	"errors"
	"maps"

	"k8s.io/apimachinery/pkg/types"

	"github.com/refnudge/refnudge/internal/kube"
)

// ErrOutdated says that a patch's condition no longer holds.
var ErrOutdated = errors.New("the object's requests have changed")

// Patch changes annotations and nothing else.
type Patch struct {
	// Annotations that are nil are removed.
	Annotations map[string]*string
	// If, when set, makes the patch fail unless the object still has these Requests.
	// A condition on its version would fail for ever while its status keeps changing.
	If *State
}

// AppliesTo reports whether the patch's condition holds.
func (p Patch) AppliesTo(state State) bool {
	return p.If == nil || (p.If.annotated == state.annotated && maps.Equal(p.If.Requests, state.Requests))
}

func (p Patch) encode() (types.PatchType, []byte) {
	if p.If == nil {
		return types.MergePatchType, kube.JSON(map[string]map[string]map[string]*string{"metadata": {"annotations": p.Annotations}})
	}

	var steps kube.JSONPatch
	if p.If.annotated {
		for _, name := range p.If.Kind.requestAnnotations() {
			var expected *string
			if p.If.Has(name) {
				expected = new(p.If.Requests[name])
			}
			steps.Test(expected, "metadata", "annotations", name)
		}
	} else {
		steps.Test(nil, "metadata", "annotations")
		steps.AddMap("metadata", "annotations")
	}
	for name, value := range p.Annotations {
		steps.Set(value, "metadata", "annotations", name)
	}
	return types.JSONPatchType, kube.JSON(steps)
}
