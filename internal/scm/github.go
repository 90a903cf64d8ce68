package scm

import (
	"cmp"
	"slices"

	"github.com/go-playground/webhooks/v6/github"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

// gitHubMaxCommits is where GitHub cuts a push's commits short, without saying so.
const gitHubMaxCommits = 2048

func gitHub() *Sender {
	return &Sender{
		Name:        event.GitHub,
		eventHeader: "X-Github-Event",
		id:          headerID("X-GitHub-Delivery"),
		proofs:      []proof{signature{credential: credential{"webhook.github.secret", "X-Hub-Signature-256", "sha256="}}},
		eventOf:     gitHubEventOf,
		decode:      decodeGitHub,
		compose:     composeAs(string(github.PushEvent)),
	}
}

func gitHubEventOf(d *Delivery) string {
	name := d.firstPresent("zen", "ping", "package", "package", "registry_package", "registry_package")
	if name != "" || (!d.has("repository.html_url") && !d.has("repository.owner.login")) {
		return name
	}
	return d.firstPresent("pull_request", "pull_request", "ref_type", "create", "ref", "push", "action", "repository")
}

func decodeGitHub(d *Delivery, name string) (draft, error) {
	switch github.Event(name) {
	case github.PushEvent:
		return decodeAs(d, gitHubPush)
	case github.CreateEvent, github.DeleteEvent:
		return decodeAs(d, gitHubRefChange)
	case github.PullRequestEvent:
		return decodeAs(d, gitHubPullRequest)
	case github.RepositoryEvent:
		return decodeAs(d, gitHubRepositoryChange)
	case "package", "registry_package":
		return decodeAs(d, gitHubPackagePush)
	case github.PingEvent:
		return ping()
	default:
		return unused(name)
	}
}

// gitHubRepository is also how Gitea and its kin describe one.
type gitHubRepository struct {
	FullName      string `json:"full_name"`
	HTMLURL       string `json:"html_url"`
	CloneURL      string `json:"clone_url"`
	SSHURL        string `json:"ssh_url"`
	DefaultBranch string `json:"default_branch"`
}

func (e draft) aboutGitHub(r *gitHubRepository) draft {
	return e.about(r.FullName, r.HTMLURL, r.CloneURL, r.SSHURL)
}

// commitsPayload is what the pushes of GitHub and Gitea have in common.
type commitsPayload struct {
	Ref        string           `json:"ref"`
	Before     string           `json:"before"`
	After      string           `json:"after"`
	HeadCommit identified       `json:"head_commit"`
	Commits    []listedCommit   `json:"commits"`
	Repository gitHubRepository `json:"repository"`
}

type gitHubPushPayload struct {
	commitsPayload
	Forced  bool `json:"forced"`
	Created bool `json:"created"`
	Deleted bool `json:"deleted"`
}

func gitHubPush(p *gitHubPushPayload) draft {
	ref := event.ParseRef(p.Ref)
	files := filesBetween(ref, p.Before, p.After)
	files.doubtIf(p.Forced || p.Created || p.Deleted || len(p.Commits) >= gitHubMaxCommits)
	files.addCommits(p.Commits)
	moved := move{before: p.Before, after: p.After, tagged: p.HeadCommit.ID, commits: idsOf(p.Commits)}
	slices.Reverse(moved.commits)
	e := pushOf(moved.of(ref), files)
	e.DefaultBranch = p.Repository.DefaultBranch
	return e.aboutGitHub(&p.Repository)
}

type gitHubRefPayload struct {
	Ref        string           `json:"ref"`
	RefType    string           `json:"ref_type"`
	Repository gitHubRepository `json:"repository"`
}

func gitHubRefChange(p *gitHubRefPayload) draft {
	e := draft{Kind: event.Push, Refs: []event.Ref{typedRef(p.RefType, p.Ref)}, DefaultBranch: p.Repository.DefaultBranch}
	return e.aboutGitHub(&p.Repository)
}

type gitHubAccount struct {
	Login string `json:"login"`
}

type gitHubRequestPayload struct {
	Action      string `json:"action"`
	Number      int64  `json:"number"`
	PullRequest struct {
		Number int64 `json:"number"`
		Head   struct {
			Sha string `json:"sha"`
		} `json:"head"`
	} `json:"pull_request"`
	Repository struct {
		gitHubRepository
		URL   string        `json:"url"`
		Name  string        `json:"name"`
		Owner gitHubAccount `json:"owner"`
	} `json:"repository"`
}

func gitHubPullRequest(p *gitHubRequestPayload) draft {
	r := &p.Repository
	e := pullRequest(cmp.Or(p.Number, p.PullRequest.Number), p.Action, p.PullRequest.Head.Sha,
		"assigned", "unassigned", "review_requested", "review_request_removed", "locked", "unlocked",
		"milestoned", "demilestoned", "auto_merge_enabled", "auto_merge_disabled", "enqueued", "dequeued",
	).aboutGitHub(&r.gitHubRepository)
	if r.URL != "" {
		// Generators name the API, and Argo CD needs no other URL, so imitators may send none.
		e.nameByPath(repo.HostOfAPI(r.URL), cmp.Or(r.FullName, r.Owner.Login+"/"+r.Name))
	}
	return e
}

type changedText struct {
	From string `json:"from"`
}

type gitHubRepositoryPayload struct {
	Action  string `json:"action"`
	Changes struct {
		DefaultBranch *struct{} `json:"default_branch"`
		Repository    struct {
			Name changedText `json:"name"`
		} `json:"repository"`
		Owner struct {
			From struct {
				User         gitHubAccount `json:"user"`
				Organization gitHubAccount `json:"organization"`
			} `json:"from"`
		} `json:"owner"`
	} `json:"changes"`
	Repository gitHubRepository `json:"repository"`
}

func gitHubRepositoryChange(p *gitHubRepositoryPayload) draft {
	e := draft{Kind: event.Repository}.aboutGitHub(&p.Repository)
	switch {
	case p.Action == "created", p.Action == "deleted", p.Action == "renamed", p.Action == "transferred":
		e.Change = event.Existence
	case p.Changes.DefaultBranch != nil:
		e.Change = event.DefaultBranch
	}
	from := p.Changes.Owner.From
	e.nameAsFormerly(cmp.Or(from.Organization.Login, from.User.Login), p.Changes.Repository.Name.From)
	return e
}
