package scm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/go-playground/webhooks/v6/github"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

// gitHubMaxCommits is where GitHub cuts a push's commits short, without saying so.
const gitHubMaxCommits = 2048

func gitHub() *Sender {
	return &Sender{
		Name:        "github",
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
	if name != "" || (!d.peek("repository.html_url").Exists() && !d.peek("repository.owner.login").Exists()) {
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

func gitHubPush(p *github.PushPayload) draft {
	ref := event.ParseRef(p.Ref)
	files := filesBetween(ref, p.Before, p.After)
	files.doubtIf(p.Forced || p.Created || p.Deleted || len(p.Commits) >= gitHubMaxCommits)
	moved := move{before: p.Before, after: p.After, tagged: p.HeadCommit.ID}
	for i := range p.Commits {
		moved.commits = append(moved.commits, p.Commits[i].ID)
		files.addCommit(p.Commits[i].Added, p.Commits[i].Modified, p.Commits[i].Removed)
	}
	slices.Reverse(moved.commits)
	r := &p.Repository
	e := pushOf(moved.of(ref), files)
	e.DefaultBranch = r.DefaultBranch
	return e.about(r.FullName, r.HTMLURL, r.CloneURL, r.SSHURL)
}

func gitHubRefChange(p *github.CreatePayload) draft {
	r := &p.Repository
	e := draft{Kind: event.Push, Refs: []event.Ref{typedRef(p.RefType, p.Ref)}, DefaultBranch: r.DefaultBranch}
	return e.about(r.FullName, r.HTMLURL, r.CloneURL, r.SSHURL)
}

func gitHubPullRequest(p *github.PullRequestPayload) draft {
	r := &p.Repository
	e := pullRequest(cmp.Or(p.Number, p.PullRequest.Number), p.Action, p.PullRequest.Head.Sha,
		"assigned", "unassigned", "review_requested", "review_request_removed", "locked", "unlocked",
		"milestoned", "demilestoned", "auto_merge_enabled", "auto_merge_disabled", "enqueued", "dequeued",
	).about(r.FullName, r.HTMLURL, r.CloneURL, r.SSHURL)
	if r.URL != "" {
		// Generators name the API, and Argo CD needs no other URL, so imitators may send none.
		e.nameByPath(repo.HostOfAPI(r.URL), cmp.Or(r.FullName, r.Owner.Login+"/"+r.Name))
	}
	return e
}

// gitHubRepositoryPayload is ours because the library loses a transfer's old owner.
type gitHubRepositoryPayload struct {
	Action  string
	Changes struct {
		DefaultBranch *struct{} `json:"default_branch"`
		Repository    struct{ Name struct{ From string } }
		Owner         struct {
			From struct{ User, Organization struct{ Login string } }
		}
	}
	Repository struct {
		FullName string `json:"full_name"`
		HTMLURL  string `json:"html_url"`
		CloneURL string `json:"clone_url"`
		SSHURL   string `json:"ssh_url"`
	}
}

func gitHubRepositoryChange(p *gitHubRepositoryPayload) draft {
	r := &p.Repository
	e := draft{Kind: event.Repository}.about(r.FullName, r.HTMLURL, r.CloneURL, r.SSHURL)
	switch {
	case p.Action == "created", p.Action == "deleted", p.Action == "renamed", p.Action == "transferred":
		e.Change = event.Existence
	case p.Changes.DefaultBranch != nil:
		e.Change = event.DefaultBranch
	}
	if len(e.Repos) > 0 {
		owner, name := path.Split(e.Repos[0].Path)
		from := p.Changes.Owner.From
		e.nameByPath(e.host(), path.Join(
			cmp.Or(from.Organization.Login, from.User.Login, owner), cmp.Or(p.Changes.Repository.Name.From, name)))
	}
	return e
}

// gitHubPackagePayload is ours because the library has no package events.
type gitHubPackagePayload struct {
	Package         *gitHubPackage
	RegistryPackage *gitHubPackage `json:"registry_package"`
}

type gitHubPackage struct {
	Name    string
	Type    string `json:"package_type"`
	Owner   struct{ Login string }
	Version struct {
		// URL is a reference such as ghcr.io/acme/web:1.0, and names an Enterprise registry.
		URL       string                              `json:"package_url"`
		Container struct{ Tag struct{ Name string } } `json:"container_metadata"`
	} `json:"package_version"`
}

func gitHubPackagePush(p *gitHubPackagePayload) draft {
	e := draft{Kind: event.Artifact}
	pushed := cmp.Or(p.Package, p.RegistryPackage)
	switch {
	case pushed == nil:
	case !strings.EqualFold(pushed.Type, "container"):
		e.Ignored = "the package is not in the container registry"
	default:
		e.addImage(cmp.Or(pushed.Version.URL, "ghcr.io"), pushed.Owner.Login+"/"+pushed.Name, pushed.Version.Container.Tag.Name)
	}
	return e
}
