// Package delivery is the one record of an accepted event, which travels from the
// request to the last write.
package delivery

import (
	"crypto/rand"
	"strings"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/match"
)

// Delivery is an event and what it affects. It is never changed once matched.
type Delivery struct {
	// ID is refnudge's own, because a sender's may be missing or repeat.
	ID       string
	Received time.Time
	Event    event.Event
	// Resumed is set if another replica accepted it, and left it in the journal.
	Resumed bool
	// DryRun is set where there is no cluster, so that nothing will come of it.
	DryRun bool
	match.Result
}

// New starts the record of an event.
func New(e event.Event, received time.Time) *Delivery {
	return &Delivery{ID: strings.ToLower(rand.Text()[:12]), Received: received, Event: e}
}

// Step is how far the refresh of one target has come.
type Step string

// The steps. Those from Seen on are final.
const (
	// Pending is being written.
	Pending Step = "pending"
	// Waiting is for its turn, or for Argo CD to end an earlier refresh.
	Waiting Step = "waiting"
	// Stored is held by Kubernetes.
	Stored Step = "stored"
	// PickedUp means that Argo CD has removed the annotation.
	PickedUp Step = "picked_up"
	// Merged has joined a later delivery's refresh of the object, whose steps count for both.
	Merged Step = "merged"

	// Seen means that Argo CD has read the commit or a later one or, where no commit
	// can be compared, that it has served the request.
	Seen Step = "seen"
	// Failed means that Argo CD reports an error.
	Failed Step = "failed"
	// GaveUp means that Argo CD did not get there in the time allowed.
	GaveUp Step = "gave_up"
	// Gone was deleted in the meantime.
	Gone Step = "gone"
	// Skipped is a near miss, or an Application that Argo CD has been told to leave alone.
	Skipped Step = "skipped"
	// WouldRefresh stands for all of these where there is no cluster.
	WouldRefresh Step = "would_refresh"
)

// Final reports whether no step can follow.
func (s Step) Final() bool {
	return s != Pending && s != Waiting && s != Stored && s != PickedUp && s != Merged
}

// Transition is one target's arrival at a step.
type Transition struct {
	Delivery *Delivery
	// Target is the index in the delivery's Targets.
	Target int
	Step   Step
	// Detail is an error from Kubernetes or Argo CD, or why refnudge gave up.
	Detail string
	// Compared is set if the step went by the commit, and not only by the annotation.
	Compared bool
	// Requests counts the writes that asked for it, the last of them at Asked.
	Requests int
	Asked    time.Time
	// State is the object as it was then.
	State argocd.State
}

// Key names the target.
func (t Transition) Key() argocd.Key { return t.Delivery.Targets[t.Target].Key }
