// Package argocd reads the few fields of Argo CD's objects that matter, from a
// watch or from files, and writes their annotations.
package argocd

import (
	"cmp"
	"strings"
)

const (
	group      = "argoproj.io"
	apiVersion = group + "/v1alpha1"
)

// Kind is one of the two kinds that can be refreshed.
type Kind string

// The kinds.
const (
	ApplicationSet Kind = "ApplicationSet"
	Application    Kind = "Application"
)

// Kinds lists both kinds, sets first.
func Kinds() []Kind { return []Kind{ApplicationSet, Application} }

func (k Kind) resource() string { return strings.ToLower(string(k)) + "s" }

// Key names an object.
type Key struct {
	Kind      Kind   `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Path is namespace/name, or the name alone if there is no namespace.
func (k Key) Path() string { return strings.TrimPrefix(k.Namespace+"/"+k.Name, "/") }

func (k Key) String() string { return string(k.Kind) + " " + k.Path() }

// Compare sorts sets before Applications, the order in which they are refreshed.
func (k Key) Compare(other Key) int {
	if k.Kind != other.Kind {
		return cmp.Compare(other.Kind, k.Kind)
	}
	return cmp.Or(cmp.Compare(k.Namespace, other.Namespace), cmp.Compare(k.Name, other.Name))
}

// Object is an Application or an ApplicationSet as it was read.
type Object struct {
	State
	Spec    Spec
	Filters Filters
	// Problem says which part could not be read. The rest still counts.
	Problem error
}

// Filters are the annotations that narrow what refreshes an object.
type Filters struct {
	ManifestPaths, Repos, Paths string
}
