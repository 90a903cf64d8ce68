package scm

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/secrets"
)

// Compose makes a push as the named sender would, with as few fields as it needs.
func (all Senders) Compose(push GenericPayload, senderName string) (*Sender, *Delivery, error) {
	sender, err := all.Named(senderName)
	if err != nil {
		return nil, nil, err
	}
	if sender.compose == nil {
		return nil, nil, fmt.Errorf("a %s delivery cannot be made from a repository and a ref: give --payload", sender.Name)
	}
	if err := checkCommit(push.Commit); err != nil {
		return nil, nil, err
	}
	payload, eventName, err := sender.compose(push)
	if err != nil {
		return nil, nil, err
	}
	return all.Restore(payload, sender.Name, eventName)
}

// Composer names the sender to compose a push as: generic, unless only another
// has a secret.
func (all Senders) Composer(set secrets.Set) string {
	for _, name := range []string{event.Generic, event.GitHub, event.GitLab, event.Gitea} {
		if sender, err := all.Named(name); err == nil && sender.hasSecret(set) {
			return name
		}
	}
	return event.Generic
}

func (s *Sender) hasSecret(set secrets.Set) bool {
	return slices.ContainsFunc(s.proofs, func(p proof) bool { return p.configured(set) })
}

// hostPush has the fields that GitHub, Gitea and GitLab each need for a push.
type hostPush struct {
	Ref         string           `json:"ref"`
	After       string           `json:"after,omitempty"`
	Checkout    string           `json:"checkout_sha,omitempty"`
	Head        hostPushCommit   `json:"head_commit"`
	Repository  hostRepository   `json:"repository"`
	Project     hostRepository   `json:"project"`
	Commits     []hostPushCommit `json:"commits,omitempty"`
	GitLabTotal int              `json:"total_commits_count"`
	GiteaTotal  int              `json:"total_commits"`
}

type hostRepository struct {
	HTMLURL       string `json:"html_url,omitempty"`
	WebURL        string `json:"web_url,omitempty"`
	DefaultBranch string `json:"default_branch,omitempty"`
}

type hostPushCommit struct {
	ID       string   `json:"id,omitempty"`
	Modified []string `json:"modified,omitempty"`
}

func composeAs(eventName string) func(GenericPayload) ([]byte, string, error) {
	return func(push GenericPayload) ([]byte, string, error) {
		branch := event.ParseRef(push.DefaultBranch).Name
		composed := hostPush{
			Ref:        push.Ref,
			After:      push.Commit,
			Checkout:   push.Commit,
			Head:       hostPushCommit{ID: push.Commit},
			Repository: hostRepository{HTMLURL: push.Repository, DefaultBranch: branch},
			Project:    hostRepository{WebURL: push.Repository, DefaultBranch: branch},
		}
		if len(push.Files) > 0 {
			composed.Commits = []hostPushCommit{{ID: push.Commit, Modified: push.Files}}
			composed.GitLabTotal, composed.GiteaTotal = 1, 1
		}
		payload, err := json.Marshal(composed, syntax())
		return payload, eventName, err
	}
}
