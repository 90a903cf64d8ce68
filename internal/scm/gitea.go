package scm

import (
	"github.com/go-playground/webhooks/v6/gitea"

	"github.com/refnudge/refnudge/internal/event"
)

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
			if d.has("package.type") {
				return "package"
			}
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

// gogs never gives a complete file list: it leaves renames out, and cuts a path at
// its first space.
func gogs() *Sender {
	sender := giteaFamily("gogs", "X-Gogs-")
	sender.decode = func(d *Delivery, name string) (draft, error) {
		e, err := decodeGitea(d, name)
		e.AllFiles = false
		return e, err
	}
	return sender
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
			e := draft{Kind: event.Repository, Change: event.Existence}.aboutGitea(&p.Repository)
			e.nameAsFormerly("", p.Changes.Name.From)
			return e
		})
	case "package":
		return decodeGiteaPackage(d)
	default:
		return unused(name)
	}
}

type giteaRefPayload struct {
	gitHubRefPayload
	Sha string `json:"sha"`
}

type giteaRepositoryPayload struct {
	Changes struct {
		Name changedText `json:"name"`
	} `json:"changes"`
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
	TotalCommits int64 `json:"total_commits"`
}

func giteaPush(p *giteaPushPayload) draft {
	ref := event.ParseRef(p.Ref)
	files := filesBetween(ref, p.Before, p.After)
	files.addCommits(p.Commits)
	moved := move{before: p.Before, after: p.After, tagged: p.HeadCommit.ID, commits: idsOf(p.Commits)}
	files.doubtUnlessAdvance(moved, p.TotalCommits)
	return pushOf(moved.of(ref), files).aboutGitea(&p.Repository)
}
