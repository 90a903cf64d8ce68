package scm_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/go-playground/webhooks/v6/azuredevops"
	"github.com/go-playground/webhooks/v6/bitbucket"
	bitbucketserver "github.com/go-playground/webhooks/v6/bitbucket-server"
	"github.com/go-playground/webhooks/v6/gitea"
	"github.com/go-playground/webhooks/v6/github"
	"github.com/go-playground/webhooks/v6/gitlab"
)

// keeps reports whether the library's type reads a payload without losing its 4242.
func keeps[Payload any](payload string) bool {
	var decoded Payload
	if json.Unmarshal([]byte(payload), &decoded) != nil {
		return false
	}
	again, err := json.Marshal(decoded)
	return err == nil && strings.Contains(string(again), "4242")
}

// Each case is a reason for payload types of our own. The library has no type at
// all for GHCR, Harbor or Azure's git.repo events.
func TestTheLibraryStillMisreadsWhatWeDecodeOurselves(t *testing.T) {
	for why, kept := range map[string]bool{
		"GitHub: an empty timestamp":        keeps[github.PushPayload](`{"ref":"4242","repository":{"updated_at":""}}`),
		"GitLab: an odd timestamp":          keeps[gitlab.PushEventPayload](`{"ref":"4242","commits":[{"timestamp":"today"}]}`),
		"Gitea: an empty timestamp":         keeps[gitea.PushPayload](`{"ref":"4242","commits":[{"timestamp":""}]}`),
		"Bitbucket: an empty date":          keeps[bitbucket.RepoPushPayload](`{"push":{"changes":[{"new":{"name":"4242","target":{"date":""}}}]}}`),
		"GitHub: a transfer's old owner":    keeps[github.RepositoryPayload](`{"changes":{"owner":{"from":{"user":{"login":"4242"}}}}}`),
		"GitLab: repository_update's refs":  keeps[gitlab.SystemHookPayload](`{"changes":[{"ref":"4242"}]}`),
		"Gitea: the total of commits":       keeps[gitea.PushPayload](`{"total_commits":4242}`),
		"Bitbucket: a transfer's old owner": keeps[bitbucket.RepoUpdatedPayload](`{"previous_owner":{"username":"4242"}}`),
		"Data Center: a push's date":        keeps[bitbucketserver.RepositoryReferenceChangedPayload](`{"date":"4242-01-02T03:04:05+02:00"}`),
		"Data Center: a rename's date":      keeps[bitbucketserver.RepositoryModifiedPayload](`{"date":"4242-01-02T03:04:05+02:00"}`),
		"Data Center: a pull request's":     keeps[bitbucketserver.PullRequestOpenedPayload](`{"pullRequest":{"createdDate":"4242-01-02"}}`),
		"Azure: a pull request's null date": keeps[azuredevops.GitPullRequestEvent](`{"id":"4242","resource":{"closedDate":null}}`),
	} {
		if kept {
			t.Errorf("the library now reads it: %s", why)
		}
	}
	if !keeps[github.PushPayload](`{"ref":"4242"}`) {
		t.Error("the check cannot tell a type that works")
	}
}
