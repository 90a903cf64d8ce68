// Package controller knows how Argo CD's controllers treat a request, and so what
// to write to them next. Its functions do no I/O and change nothing.
package controller

import (
	"crypto/rand"
	"maps"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
)

// The ApplicationSet controller reads Git only if the refresh annotation is there
// when a reconcile starts, but deletes it when one ends. So a running reconcile
// swallows a request, and queues a cached one that can swallow the next. Nothing
// shows which happened. A set with a git generator is therefore asked again, after
// a pause that outlasts those reconciles. docs/guarantees.md has the diagram.
const (
	// shortPause outlasts a quick controller's cached reconcile.
	shortPause = time.Second
	// quickRound is short enough that a poll is unlikely to meet the last request.
	quickRound = 2500 * time.Millisecond
	// longestRound keeps an outage of Argo CD from passing for a slow reconcile.
	longestRound = 40 * time.Second
	// longestUnrest ends the wait for Applications that never stop changing.
	longestUnrest = 2 * time.Minute
)

// Step is a patch, and the time from which it is due. The zero Step waits for the
// object to change.
type Step struct {
	Patch *argocd.Patch
	At    time.Time
}

// Watched is when a replica's watch last showed things that the set does not date.
// A replica that has just started takes them all for now, which only lengthens a pause.
type Watched struct {
	// Removed is when the set was first seen with its present marker and no refresh annotation.
	Removed time.Time
	// Disturbed is when anything but a request last queued a reconcile.
	Disturbed time.Time
}

// AskSet is the write that follows a delivery.
func AskSet(set argocd.State, readsGit bool, now time.Time) *argocd.Patch {
	switch {
	case readsGit:
		// The new marker queues a reconcile even if the annotation is there already.
		return setPatch(&marker{phase: asked, since: now}, nil)
	case set.Refreshing():
		// Other generators have no cache, so any reconcile that starts later will do.
		return &argocd.Patch{Annotations: map[string]*string{argocd.SetRefreshAnnotation: new(rand.Text())}}
	default:
		return &argocd.Patch{Annotations: map[string]*string{argocd.SetRefreshAnnotation: new("true")}, If: &set}
	}
}

// NextForSet says what a marked set needs. Any replica can carry on from any phase.
func NextForSet(set argocd.State, watched Watched, now time.Time) Step {
	if !Owed(set) || set.Refreshing() {
		// Waiting for the removal means no writes at all while Argo CD is down.
		return Step{}
	}
	switch m := parseMarker(set.Requests[argocd.OwedAnnotation]); m.phase {
	case asked:
		return Step{setPatch(&marker{phase: timing, since: m.since}, &set), watched.Removed.Add(shortPause)}

	case timing:
		// Two removals have passed, so this much time holds a whole reconcile.
		round := min(max(watched.Removed.Sub(m.since), 0), longestRound)
		var next *marker
		if round > quickRound || watched.Disturbed.After(m.since) {
			next = &marker{phase: confirming, since: m.since, round: round}
		}
		return Step{setPatch(next, &set), quietAt(m.since, round, watched)}

	case confirming:
		return Step{setPatch(nil, &set), quietAt(m.since, m.round, watched)}

	default:
		return Step{setPatch(&marker{phase: asked, since: now}, &set), watched.Removed.Add(shortPause)}
	}
}

// quietAt leaves time for two reconciles: one that is running, and one that is queued.
func quietAt(since time.Time, round time.Duration, watched Watched) time.Time {
	last := watched.Disturbed
	if limit := since.Add(longestUnrest); last.After(limit) {
		last = limit
	}
	if watched.Removed.After(last) {
		last = watched.Removed
	}
	return last.Add(shortPause + 2*round)
}

// setPatch asks for a refresh, and replaces the marker or, for nil, drops it.
// Dropped by a write of its own, the marker would cost one more reconcile.
func setPatch(next *marker, condition *argocd.State) *argocd.Patch {
	annotations := map[string]*string{argocd.SetRefreshAnnotation: new("true"), argocd.OwedAnnotation: nil}
	if next != nil {
		annotations[argocd.OwedAnnotation] = new(next.String())
	}
	return &argocd.Patch{Annotations: annotations, If: condition}
}

// Owed reports whether a set's sequence of requests is still under way.
func Owed(set argocd.State) bool { return set.Requests[argocd.OwedAnnotation] != "" }

// Disturbs names the set for which a change queues a cached reconcile, if any.
func Disturbs(change argocd.Change) (argocd.Key, bool) {
	before, edited := change.Before, change.Before.Content != change.Content
	if change.Kind == argocd.ApplicationSet {
		return change.Key, before.Version != "" && edited && maps.Equal(before.Requests, change.Requests)
	}
	// These count with progressive syncs on, which no object shows.
	progressed := before.Sync != change.Sync || before.Health != change.Health || before.Operation.Phase != change.Operation.Phase
	owner, owned := change.OwnerKey()
	return owner, owned && (edited || progressed || change.Deleted)
}
