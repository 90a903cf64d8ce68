// Package event says what happened to a repository, in terms common to all
// senders. Its JSON is part of the journal's format, so names here stay.
package event

import "github.com/refnudge/refnudge/internal/repo"

// Kind is what happened.
type Kind string

// The kinds of event.
const (
	Push        Kind = "push"
	PullRequest Kind = "pull_request"
	Repository  Kind = "repository"
	Artifact    Kind = "artifact"
	Ping        Kind = "ping"
	Other       Kind = "other"
)

// Change says how far a Repository event reaches. Each includes the one before.
type Change int

const (
	// Details such as topics matter only to those who list repositories.
	Details Change = iota
	// DefaultBranch also moves HEAD.
	DefaultBranch
	// Existence is a creation, deletion, rename or transfer.
	Existence
)

// Event is a decoded delivery.
type Event struct {
	Sender string `json:"sender"`
	// ID is the sender's own id for the delivery, if it has one.
	ID string `json:"-"`
	// Verified is false for a sender that is allowed to deliver unsigned.
	Verified bool `json:"-"`
	Kind     Kind `json:"kind"`
	// Ignored says why the event can affect nothing. It is empty if it can.
	Ignored string `json:"-"`

	// Hook is the name of the hook that received it, or empty for the unnamed one.
	Hook string `json:"hook,omitempty"`
	// Scopes are those of each named hook that it has come through. Repos are within
	// all of them already; whatever else is matched or named for it must be too.
	Scopes []repo.Scope `json:"scopes,omitempty"`
	// Route is empty unless it comes from another refnudge, or is on its way to one.
	Route Route `json:"route,omitzero"`

	// Repos are all the names of one repository, the best known first. After a
	// rename they include the old ones.
	Repos []repo.ID `json:"repos"`
	// UnderPrefix is set if the server may be under a path prefix that Repos leave out.
	UnderPrefix bool `json:"underPrefix,omitzero"`
	// DefaultBranch is empty if the sender does not name it.
	DefaultBranch string `json:"defaultBranch,omitempty"`
	// Refs are what a Push changed, or an Artifact's tags.
	Refs []Ref `json:"refs,omitempty"`
	// Files are the changed paths that the sender lists. Any list is good enough to
	// order by; a path filter may skip by it only if AllFiles is set.
	Files    []string `json:"files,omitempty"`
	AllFiles bool     `json:"allFiles,omitzero"`

	Change  Change  `json:"change,omitzero"`
	Request Request `json:"pullRequest,omitzero"`
}

// Request is the pull request that a PullRequest event is about.
type Request struct {
	Number int `json:"number"`
	// Action is the sender's own word, such as "opened".
	Action string `json:"action,omitempty"`
	// Head is the commit that it proposes, if the sender names it.
	Head string `json:"head,omitempty"`
}

// MayBeDefault reports whether ref can be the repository's default branch.
func (e *Event) MayBeDefault(ref Ref) bool {
	return ref.MayBe(Branch) && (e.DefaultBranch == "" || e.DefaultBranch == ref.Name || ref.Type == EveryRef)
}

// Commit is the one that a person would name the event by, or empty.
func (e *Event) Commit() string {
	for _, ref := range e.Refs {
		if ref.After != "" {
			return ref.After
		}
	}
	return e.Request.Head
}
