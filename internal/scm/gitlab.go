package scm

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/go-playground/webhooks/v6/gitlab"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

func gitLab() *Sender {
	const key = "webhook.gitlab.secret"
	return &Sender{
		Name:        event.GitLab,
		eventHeader: "X-Gitlab-Event",
		id: func(d *Delivery) string {
			return cmp.Or(d.Header.Get("Idempotency-Key"), d.Header.Get("X-Gitlab-Event-Uuid"))
		},
		proofs: []proof{
			signingToken{credential{key: key, header: "Webhook-Signature"}},
			token{credential: credential{key: key, header: "X-Gitlab-Token"}},
		},
		eventOf: func(d *Delivery) string {
			// A system hook takes every kind of payload.
			return d.firstPresent("object_kind", string(gitlab.SystemHookEvents), "event_name", string(gitlab.SystemHookEvents))
		},
		decode:  decodeGitLab,
		compose: composeAs(string(gitlab.PushEvents)),
	}
}

func decodeGitLab(d *Delivery, name string) (draft, error) {
	if gitlab.Event(name) == gitlab.SystemHookEvents || name == "Project Hook" {
		name = cmp.Or(d.text("object_kind"), d.text("event_name"))
	}
	instance := gitLabInstance(d.Header.Get("X-Gitlab-Instance"))
	switch gitlab.Event(name) {
	case gitlab.PushEvents, gitlab.TagEvents, "push", "tag_push":
		return decodeAs(d, instance.push)
	case gitlab.MergeRequestEvents, "merge_request":
		return decodeAs(d, instance.mergeRequest)
	case "repository_update":
		return decodeAs(d, instance.repositoryUpdate)
	case "project_create", "project_destroy", "project_rename", "project_transfer":
		return instance.decodeProject(d, event.Existence)
	case "project_update":
		// It does not say what changed.
		return instance.decodeProject(d, event.DefaultBranch)
	default:
		return unused(name)
	}
}

// gitLabInstance is the server's URL, if it sent one. It leaves out any path prefix.
type gitLabInstance string

type gitLabProject struct {
	ID                int64  `json:"id"`
	PathWithNamespace string `json:"path_with_namespace"`
	WebURL            string `json:"web_url"`
	GitHTTPURL        string `json:"git_http_url"`
	GitSSHURL         string `json:"git_ssh_url"`
	DefaultBranch     string `json:"default_branch"`
	// Old servers have these names for the clone URLs.
	HTTPURL string `json:"http_url"`
	SSHURL  string `json:"ssh_url"`
}

func (e draft) aboutGitLab(instance gitLabInstance, project *gitLabProject, id int64) draft {
	e.DefaultBranch = project.DefaultBranch
	e = e.about(project.PathWithNamespace, project.WebURL, cmp.Or(project.GitHTTPURL, project.HTTPURL), cmp.Or(project.GitSSHURL, project.SSHURL))
	if len(e.Repos) == 0 {
		e.nameOnInstance(instance, project.PathWithNamespace)
	}
	e.nameByProjectID(cmp.Or(project.ID, id))
	return e
}

// nameOnInstance names a project for which the payload has paths but no URL.
func (e *draft) nameOnInstance(instance gitLabInstance, paths ...string) {
	e.nameByPath(repo.Host(string(instance)), paths...)
	e.UnderPrefix = true
}

// nameByProjectID serves generators that give a project by its number.
func (e *draft) nameByProjectID(id int64) {
	if id != 0 && len(e.Repos) > 0 {
		e.nameByPath(e.host(), strconv.FormatInt(id, 10))
	}
}

type gitLabChange struct {
	Ref    string `json:"ref"`
	Before string `json:"before"`
	After  string `json:"after"`
}

type gitLabPushPayload struct {
	gitLabChange
	CheckoutSHA       string         `json:"checkout_sha"`
	Commits           []listedCommit `json:"commits"`
	TotalCommitsCount int64          `json:"total_commits_count"`
	ProjectID         int64          `json:"project_id"`
	Project           gitLabProject  `json:"project"`
}

func (i gitLabInstance) push(p *gitLabPushPayload) draft {
	ref := event.ParseRef(p.Ref)
	files := filesBetween(ref, p.Before, p.After)
	// A moved file is listed only as added, so its old path may be missing.
	files.doubtIf(slices.ContainsFunc(p.Commits, func(commit listedCommit) bool { return len(commit.Added) > 0 }))
	files.addCommits(p.Commits)
	moved := move{before: p.Before, after: p.After, tagged: p.CheckoutSHA, commits: idsOf(p.Commits)}
	files.doubtUnlessAdvance(moved, p.TotalCommitsCount)
	slices.Reverse(moved.commits)
	return pushOf(moved.of(ref), files).aboutGitLab(i, &p.Project, p.ProjectID)
}

type gitLabRequestPayload struct {
	ObjectAttributes struct {
		IID             int64      `json:"iid"`
		Action          string     `json:"action"`
		LastCommit      identified `json:"last_commit"`
		TargetProjectID int64      `json:"target_project_id"`
		// Target is all that an old server says of the project.
		Target gitLabProject `json:"target"`
	} `json:"object_attributes"`
	Project gitLabProject `json:"project"`
}

func (i gitLabInstance) mergeRequest(p *gitLabRequestPayload) draft {
	request, project := &p.ObjectAttributes, &p.Project
	if project.WebURL == "" && request.Target != (gitLabProject{}) {
		project = &request.Target
	}
	return pullRequest(request.IID, request.Action, request.LastCommit.ID, "approved", "unapproved", "approval", "unapproval").
		aboutGitLab(i, project, request.TargetProjectID)
}

type gitLabUpdatePayload struct {
	ProjectID int64                 `json:"project_id"`
	Project   gitLabProject         `json:"project"`
	Changes   refList[gitLabChange] `json:"changes"`
}

func (i gitLabInstance) repositoryUpdate(p *gitLabUpdatePayload) draft {
	e := draft{Kind: event.Push}
	for _, change := range p.Changes {
		e.Refs = append(e.Refs, move{before: change.Before, after: change.After}.of(event.ParseRef(change.Ref)))
	}
	return e.aboutGitLab(i, &p.Project, p.ProjectID)
}

// gitLabProjectPayload has paths but no URLs.
type gitLabProjectPayload struct {
	ProjectID            int64  `json:"project_id"`
	PathWithNamespace    string `json:"path_with_namespace"`
	OldPathWithNamespace string `json:"old_path_with_namespace"`
}

func (i gitLabInstance) decodeProject(d *Delivery, change event.Change) (draft, error) {
	return decodeAs(d, func(p *gitLabProjectPayload) draft {
		e := draft{Kind: event.Repository, Change: change}
		e.nameOnInstance(i, p.PathWithNamespace, p.OldPathWithNamespace)
		e.nameByProjectID(p.ProjectID)
		return e
	})
}
