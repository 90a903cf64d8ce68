package controller

import (
	"cmp"
	"fmt"

	"github.com/refnudge/refnudge/internal/argocd"
)

// Word says what has come of a commit for one object. The values are stable.
type Word string

// The words, in the order in which they come.
const (
	// Waiting has not been asked for yet.
	Waiting Word = "waiting"
	Asked   Word = "asked"
	// Seen means that Argo CD is at the commit, or past it.
	Seen    Word = "seen"
	Synced  Word = "synced"
	Healthy Word = "healthy"
	// OutOfSync has seen the commit, and is not deploying it.
	OutOfSync Word = "out_of_sync"
	Failed    Word = "failed"
	// Unknown is where refnudge cannot tell.
	Unknown Word = "unknown"
)

// Outcome is a Word, and what a person or a CI job needs beside it.
type Outcome struct {
	Word Word `json:"outcome,omitempty"`
	// Detail is Argo CD's message for Failed, and otherwise refnudge's own.
	Detail string `json:"detail,omitempty"`
	// Deployed is set once the commit has been applied, whatever the health.
	Deployed bool `json:"deployed,omitzero"`
	// AtRest is set if nothing more will happen unless someone acts.
	AtRest bool `json:"atRest,omitzero"`
	// Degraded is set if Argo CD says so of its health.
	Degraded bool `json:"degraded,omitzero"`
}

// Deployment says how far an Application is with the revisions that it shows. One in a
// RollingSync has no sync policy of its own, because its set starts its syncs.
func Deployment(app argocd.State, inRollingSync bool) Outcome {
	sync := app.Operation
	switch {
	case app.Failure != "":
		return Outcome{Word: Failed, Detail: app.Failure, AtRest: true}
	case sync.UnderWay:
		return Outcome{Word: Seen, Detail: "syncing: " + cmp.Or(sync.Message, "started")}
	case sync.Current && (sync.Phase == "Failed" || sync.Phase == "Error"):
		return Outcome{Word: Failed, Detail: "sync " + sync.Phase + ": " + sync.Message, AtRest: true}
	case app.Sync == "Synced":
		return health(app)
	case sync.Error != "":
		return Outcome{Word: Failed, Detail: sync.Error, AtRest: true}
	case app.Sync != "OutOfSync":
		return Outcome{Word: Seen, Detail: "Argo CD does not say whether it is in sync"}
	case sync.Current:
		// This is also how it looks for a moment after every sync.
		return Outcome{Word: OutOfSync, Detail: "its sync succeeded, but the cluster still differs from Git"}
	case inRollingSync:
		return Outcome{Word: Seen, Detail: "it waits for its step of the RollingSync"}
	case app.AutoSync:
		return Outcome{Word: OutOfSync, Detail: "Argo CD has started no sync: it may need pruning, or be in a sync window"}
	default:
		return Outcome{Word: OutOfSync, Detail: "it does not sync by itself", AtRest: true}
	}
}

func health(app argocd.State) Outcome {
	synced := Outcome{Word: Synced, Detail: "its health is " + cmp.Or(app.Health, "not known"), Deployed: true, AtRest: true}
	switch app.Health {
	case "Healthy":
		synced.Word, synced.Detail = Healthy, ""
	case "Degraded":
		// A commit that deployed nothing here is not to blame.
		if synced.Degraded = true; app.Operation.Current {
			synced.Word = Failed
		}
	case "Suspended":
	default:
		synced.AtRest = false
	}
	return synced
}

// Unmoved is for an Application that has served a request, and shows a revision that
// may rightly differ from the commit, or may be behind it.
func Unmoved(revision string) Outcome {
	return Outcome{Word: Unknown, Detail: fmt.Sprintf("it is at %.12q, which is not known to hold the commit; it may follow another ref", revision)}
}

// Overtaken words a revision that came after the commit.
func Overtaken(revision string) string { return fmt.Sprintf("overtaken by %.12s", revision) }
