package argocd

import "k8s.io/apimachinery/pkg/util/resourceversion"

// State is all that is kept of an object between changes. Its maps and slices are
// shared, and never changed.
type State struct {
	Key
	Version string
	// Requests are the annotations that ask for a refresh or a hydration, or mark one as owed.
	Requests map[string]string
	// Failure is Argo CD's error condition, as "Type: message".
	Failure string
	// Content digests the spec, labels, annotations and finalizers.
	Content uint64

	// Owner is the name of the set that controls this Application.
	Owner string
	// Paused is set by the skip-reconcile annotation.
	Paused   bool
	AutoSync bool
	// Revisions are what Argo CD last compared, one for each source.
	Revisions []string
	// These are Argo CD's own words, such as Synced, Healthy, Running and Hydrating.
	Sync, Health, Operation, Hydration string

	// Steps has the step of each Application of a RollingSync set, by name.
	Steps map[string]int

	// annotated is set if the object has any annotation.
	annotated bool
	// routing digests what decides the object's subscriptions.
	routing uint64
}

// Has reports whether one of the Requests is there.
func (s State) Has(annotation string) bool {
	_, present := s.Requests[annotation]
	return present
}

// Refreshing reports whether the kind's refresh annotation is there.
func (s State) Refreshing() bool { return s.Has(s.Kind.requestAnnotations()[0]) }

// Revision is what Argo CD last compared for a source, or empty.
func (s State) Revision(source int) string {
	if source < len(s.Revisions) {
		return s.Revisions[source]
	}
	return ""
}

// NewerThan reports whether s is a later version of the object than other.
func (s State) NewerThan(other State) bool {
	order, err := resourceversion.CompareResourceVersion(s.Version, other.Version)
	return err == nil && order > 0
}

// OwnerKey names the set that controls this Application, if one does.
func (s State) OwnerKey() (Key, bool) {
	return Key{Kind: ApplicationSet, Namespace: s.Namespace, Name: s.Owner}, s.Owner != ""
}
