// Package hooks gives each team a webhook with its own secrets, which speaks for
// its own repositories alone.
package hooks

import (
	"slices"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
	"github.com/refnudge/refnudge/internal/scm"
)

// OutOfScope refuses an authentic delivery about a repository that is not the hook's.
const OutOfScope scm.Code = "out_of_scope"

// Hook is one URL's rules. The unnamed hook has no Name and no Scope.
type Hook struct {
	Name     string
	Scope    repo.Scope
	Receiver *scm.Receiver
}

// Admit marks an authentic event as this hook's, and drops its names that are outside the scope.
func (h *Hook) Admit(e *event.Event) *scm.Refusal {
	refuse := func(code scm.Code, message string) *scm.Refusal {
		return &scm.Refusal{Sender: e.Sender, ID: e.ID, Code: code, Message: message}
	}
	e.Hook = h.Name
	if h.Name == "" {
		return nil
	}
	nameless := len(e.Repos) == 0 && e.Ignored != ""
	e.Repos, e.Scopes = h.Scope.Keep(e.Repos), append(slices.Clip(e.Scopes), h.Scope)
	if len(e.Scopes) > 1 && !scm.ScopesFit(e.Scopes) {
		// A target would refuse it for ever.
		return refuse(scm.Malformed, "the message has come through hooks with too many patterns")
	}
	if len(e.Repos) == 0 && !nameless {
		why := "hook " + h.Name + " may not speak for this repository: ask the operator to add it to the hook's repos"
		if !scm.CannotTakeRefusal(e.Sender) {
			return refuse(OutOfScope, why)
		}
		e.Ignored = why
	}
	return nil
}
