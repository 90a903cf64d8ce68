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
		Name:        "gitlab",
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
	switch gitlab.Event(name) {
	case gitlab.PushEvents, gitlab.TagEvents, "push", "tag_push":
		return decodeAs(d, gitLabPush)
	case gitlab.MergeRequestEvents, "merge_request":
		return decodeAs(d, gitLabMergeRequest)
	case "repository_update":
		return decodeAs(d, gitLabRepositoryUpdate)
	case "project_create", "project_destroy", "project_rename", "project_transfer":
		return decodeGitLabProject(d, event.Existence)
	case "project_update":
		// It does not say what changed.
		return decodeGitLabProject(d, event.DefaultBranch)
	default:
		return unused(name)
	}
}

type gitLabProject struct {
	ID                int64  `json:"id"`
	PathWithNamespace string `json:"path_with_namespace"`
	WebURL            string `json:"web_url"`
	GitHTTPURL        string `json:"git_http_url"`
	GitSSHURL         string `json:"git_ssh_url"`
	DefaultBranch     string `json:"default_branch"`
}

func (e draft) aboutGitLab(project *gitLabProject, id int64) draft {
	e.DefaultBranch = project.DefaultBranch
	e = e.about(project.PathWithNamespace, project.WebURL, project.GitHTTPURL, project.GitSSHURL)
	e.nameByProjectID(cmp.Or(project.ID, id))
	return e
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

func gitLabPush(p *gitLabPushPayload) draft {
	ref := event.ParseRef(p.Ref)
	files := filesBetween(ref, p.Before, p.After)
	files.doubtIf(p.TotalCommitsCount != int64(len(p.Commits)))
	files.addCommits(p.Commits)
	moved := move{before: p.Before, after: p.After, tagged: p.CheckoutSHA, commits: idsOf(p.Commits)}
	slices.Reverse(moved.commits)
	return pushOf(moved.of(ref), files).aboutGitLab(&p.Project, p.ProjectID)
}

type gitLabRequestPayload struct {
	ObjectAttributes struct {
		IID             int64      `json:"iid"`
		Action          string     `json:"action"`
		LastCommit      identified `json:"last_commit"`
		TargetProjectID int64      `json:"target_project_id"`
	} `json:"object_attributes"`
	Project gitLabProject `json:"project"`
}

func gitLabMergeRequest(p *gitLabRequestPayload) draft {
	request := &p.ObjectAttributes
	return pullRequest(request.IID, request.Action, request.LastCommit.ID, "approved", "unapproved", "approval", "unapproval").
		aboutGitLab(&p.Project, request.TargetProjectID)
}

type gitLabUpdatePayload struct {
	ProjectID int64                 `json:"project_id"`
	Project   gitLabProject         `json:"project"`
	Changes   refList[gitLabChange] `json:"changes"`
}

func gitLabRepositoryUpdate(p *gitLabUpdatePayload) draft {
	e := draft{Kind: event.Push}
	for _, change := range p.Changes {
		e.Refs = append(e.Refs, move{before: change.Before, after: change.After}.of(event.ParseRef(change.Ref)))
	}
	return e.aboutGitLab(&p.Project, p.ProjectID)
}

// gitLabProjectPayload has paths but no URLs.
type gitLabProjectPayload struct {
	ProjectID            int64  `json:"project_id"`
	PathWithNamespace    string `json:"path_with_namespace"`
	OldPathWithNamespace string `json:"old_path_with_namespace"`
}

func decodeGitLabProject(d *Delivery, change event.Change) (draft, error) {
	return decodeAs(d, func(p *gitLabProjectPayload) draft {
		e := draft{Kind: event.Repository, Change: change}
		instance := d.Header.Get("X-Gitlab-Instance")
		for _, path := range []string{p.PathWithNamespace, p.OldPathWithNamespace} {
			e.nameByPath(repo.Host(instance), path)
			if instance != "" && path != "" {
				e.nameByURL(instance + "/" + path)
			}
		}
		e.nameByProjectID(p.ProjectID)
		return e
	})
}
