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
			if !d.has("repository.stars_count") && !d.has("repository.owner.username") {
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
		return decodeAs(d, func(p *giteaRefPayload) draft {
			// A tag's sha may be the tag object, so only a branch gets a commit.
			var moved move
			if gitea.Event(name) == gitea.CreateEvent {
				moved.after = p.Sha
			}
			return draft{Kind: event.Push, Refs: []event.Ref{moved.of(typedRef(p.RefType, p.Ref))}}.aboutGitea(&p.Repository)
		})
	case gitea.PullRequestEvent:
		return decodeAs(d, giteaPullRequest)
	case gitea.RepositoryEvent:
		return decodeAs(d, func(p *giteaRepositoryPayload) draft {
			return draft{Kind: event.Repository, Change: event.Existence}.aboutGitea(&p.Repository)
		})
	default:
		return unused(name)
	}
}

type giteaRefPayload struct {
	gitHubRefPayload
	Sha string `json:"sha"`
}

type giteaRepositoryPayload struct {
	Repository gitHubRepository `json:"repository"`
}

func (e draft) aboutGitea(r *gitHubRepository) draft {
	e.DefaultBranch = r.DefaultBranch
	return e.aboutGitHub(r)
}

func giteaPullRequest(p *gitHubRequestPayload) draft {
	return pullRequest(p.Number, p.Action, p.PullRequest.Head.Sha,
		"assigned", "unassigned", "milestoned", "demilestoned", "reviewed", "review_requested", "review_request_removed",
	).aboutGitea(&p.Repository.gitHubRepository)
}

// giteaPushPayload adds the total, without which a cut list looks complete.
type giteaPushPayload struct {
	commitsPayload
	TotalCommits int `json:"total_commits"`
}

func giteaPush(p *giteaPushPayload) draft {
	ref := event.ParseRef(p.Ref)
	files := filesBetween(ref, p.Before, p.After)
	files.doubtIf(p.TotalCommits > len(p.Commits) || (p.TotalCommits == 0 && len(p.Commits) >= gogsMaxCommits))
	files.addCommits(p.Commits)
	moved := move{before: p.Before, after: p.After, tagged: p.HeadCommit.ID, commits: idsOf(p.Commits)}
	return pushOf(moved.of(ref), files).aboutGitea(&p.Repository)
}
