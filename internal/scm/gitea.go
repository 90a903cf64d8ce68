package scm

import (
	"github.com/go-playground/webhooks/v6/gitea"

	"github.com/refnudge/refnudge/internal/event"
)

// gogsMaxCommits is where Gogs and old Giteas cut a push's commits short,
// without giving the total.
const gogsMaxCommits = 5

// giteaFamily is Gogs, its fork Gitea, or Gitea's fork Forgejo.
func giteaFamily(name, headerPrefix string) *Sender {
	return &Sender{
		Name:        name,
		eventHeader: headerPrefix + "Event",
		id:          headerID(headerPrefix + "Delivery"),
		proofs: []proof{
			signature{credential: credential{key: "webhook.gogs.secret", header: headerPrefix + "Signature"}, ofPayload: true},
		},
		eventOf: func(d *Delivery) string {
			// GitHub's payloads have the same shape, but neither of these fields.
			if !d.peek("repository.stars_count").Exists() && !d.peek("repository.owner.username").Exists() {
				return ""
			}
			return gitHubEventOf(d)
		},
		decode:  decodeGitea,
		compose: composeAs(string(gitea.PushEvent)),
	}
}

func decodeGitea(d *Delivery, name string) (draft, error) {
	switch gitea.Event(name) {
	case gitea.PushEvent:
		return decodeAs(d, giteaPush)
	case gitea.CreateEvent, gitea.DeleteEvent:
		return decodeAs(d, func(p *gitea.CreatePayload) draft {
			// A tag's sha may be the tag object, so only a branch gets a commit.
			var moved move
			if gitea.Event(name) == gitea.CreateEvent {
				moved.after = p.Sha
			}
			return draft{Kind: event.Push, Refs: []event.Ref{moved.of(typedRef(p.RefType, p.Ref))}}.aboutGitea(p.Repo)
		})
	case gitea.PullRequestEvent:
		return decodeAs(d, giteaPullRequest)
	case gitea.RepositoryEvent:
		return decodeAs(d, func(p *gitea.RepositoryPayload) draft {
			return draft{Kind: event.Repository, Change: event.Existence}.aboutGitea(p.Repository)
		})
	default:
		return unused(name)
	}
}

func (e draft) aboutGitea(r *gitea.Repository) draft {
	if r == nil {
		return e
	}
	e.DefaultBranch = r.DefaultBranch
	return e.about(r.FullName, r.HTMLURL, r.CloneURL, r.SSHURL)
}

func giteaPullRequest(p *gitea.PullRequestPayload) draft {
	var head string
	if p.PullRequest != nil && p.PullRequest.Head != nil {
		head = p.PullRequest.Head.Sha
	}
	return pullRequest(p.Index, string(p.Action), head,
		"assigned", "unassigned", "milestoned", "demilestoned", "reviewed", "review_requested", "review_request_removed",
	).aboutGitea(p.Repository)
}

// giteaPushPayload adds the total, without which a cut list looks complete.
type giteaPushPayload struct {
	gitea.PushPayload
	TotalCommits int `json:"total_commits"`
}

func giteaPush(p *giteaPushPayload) draft {
	ref := event.ParseRef(p.Ref)
	files := filesBetween(ref, p.Before, p.After)
	files.doubtIf(p.TotalCommits > len(p.Commits) || (p.TotalCommits == 0 && len(p.Commits) >= gogsMaxCommits))
	moved := move{before: p.Before, after: p.After}
	if p.HeadCommit != nil {
		moved.tagged = p.HeadCommit.ID
	}
	for _, commit := range p.Commits {
		files.doubtIf(commit == nil)
		if commit != nil {
			moved.commits = append(moved.commits, commit.ID)
			files.addCommit(commit.Added, commit.Modified, commit.Removed)
		}
	}
	return pushOf(moved.of(ref), files).aboutGitea(p.Repo)
}
