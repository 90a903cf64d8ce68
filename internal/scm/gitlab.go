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
		name = cmp.Or(d.peek("object_kind").Str, d.peek("event_name").Str)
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

func (e draft) aboutGitLab(project *gitlab.Project, id int64) draft {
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

func gitLabPush(p *gitlab.PushEventPayload) draft {
	ref := event.ParseRef(p.Ref)
	files := filesBetween(ref, p.Before, p.After)
	files.doubtIf(p.TotalCommitsCount != int64(len(p.Commits)))
	moved := move{before: p.Before, after: p.After, tagged: p.CheckoutSHA}
	for i := range p.Commits {
		moved.commits = append(moved.commits, p.Commits[i].ID)
		files.addCommit(p.Commits[i].Added, p.Commits[i].Modified, p.Commits[i].Removed)
	}
	slices.Reverse(moved.commits)
	return pushOf(moved.of(ref), files).aboutGitLab(&p.Project, p.ProjectID)
}

func gitLabMergeRequest(p *gitlab.MergeRequestEventPayload) draft {
	request := &p.ObjectAttributes
	return pullRequest(request.IID, request.Action, request.LastCommit.ID, "approved", "unapproved", "approval", "unapproval").
		aboutGitLab(&p.Project, request.TargetProjectID)
}

// gitLabUpdatePayload is ours because the library has no repository_update.
type gitLabUpdatePayload struct {
	ProjectID int64 `json:"project_id"`
	Project   gitlab.Project
	Changes   []struct{ Ref, Before, After string }
}

func gitLabRepositoryUpdate(p *gitLabUpdatePayload) draft {
	e := draft{Kind: event.Push}
	for _, change := range p.Changes {
		e.Refs = append(e.Refs, move{before: change.Before, after: change.After}.of(event.ParseRef(change.Ref)))
	}
	return e.aboutGitLab(&p.Project, p.ProjectID)
}

// decodeGitLabProject reads payloads that have paths but no URLs. The type for a
// rename has every field of the others.
func decodeGitLabProject(d *Delivery, change event.Change) (draft, error) {
	return decodeAs(d, func(p *gitlab.ProjectRenamedEventPayload) draft {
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
