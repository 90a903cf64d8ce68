package argocd

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/resourceversion"
)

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

	// Deleting is set while finalizers keep a deleted object.
	Deleting bool

	// Owner is the name of the set that controls this Application.
	Owner string
	// Paused is set by the skip-reconcile annotation.
	Paused   bool
	AutoSync bool
	// Revisions are what Argo CD last compared, one for each source.
	Revisions []string
	// These are Argo CD's own words, such as Synced, Healthy and Hydrating.
	Sync, Health, Hydration string
	Operation               Operation
	// Parent names the Application that deploys this one, as Argo CD tracks it.
	Parent    string
	Created   time.Time
	Witnessed Witnessed

	// Steps has the step of each Application of a RollingSync set, by name.
	Steps map[string]int

	// annotated is set if the object has any annotation.
	annotated bool
	// routing digests what decides the object's subscriptions.
	routing uint64
}

// Operation is an Application's last sync.
type Operation struct {
	Phase, Message string
	// Error is the SyncError condition, which says why it does not sync by itself.
	Error    string
	UnderWay bool
	// Current is set if it was to the revisions that were last compared.
	Current bool
}

// Witnessed is when this replica's watch last showed each change that the object does
// not date. One from before the replica started is long ago.
type Witnessed struct {
	// Requested is a new request for a refresh, Moved a new revision, and Failed a new error.
	Requested, Moved, Failed time.Time
}

// witness takes over what was seen of the object before, and adds what is new.
func (s *State) witness(before State, now time.Time) {
	if before.Version == "" {
		return
	}
	s.Witnessed = before.Witnessed
	// A set's new marker is a new request, while an Application's new value only reminds.
	if s.Refreshing() && (!before.Refreshing() || (s.Kind == ApplicationSet && !maps.Equal(s.Requests, before.Requests))) {
		s.Witnessed.Requested = now
	}
	if !slices.Equal(s.Revisions, before.Revisions) {
		s.Witnessed.Moved = now
	}
	if s.Failure != before.Failure {
		s.Witnessed.Failed = now
	}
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
