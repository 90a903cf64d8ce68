package scm

import (
	"path"
	"strings"

	"github.com/go-playground/webhooks/v6/azuredevops"

	"github.com/refnudge/refnudge/internal/event"
)

func azureDevOps() *Sender {
	return &Sender{
		Name:   event.AzureDevOps,
		id:     payloadID,
		proofs: []proof{basicAuth{"webhook.azuredevops.username", "webhook.azuredevops.password"}},
		// Its X-Vss-* headers are undocumented, and missing on some servers.
		eventOf: func(d *Delivery) string { return d.text("eventType") },
		decode:  decodeAzureDevOps,
	}
}

type azurePayload struct {
	Resource struct {
		Repository            azureRepository `json:"repository"`
		PullRequestID         int64           `json:"pullRequestId"`
		LastMergeSourceCommit azureCommit     `json:"lastMergeSourceCommit"`
		OldName               string          `json:"oldName"`
		// TargetRepository is a new fork.
		TargetRepository azureRepository `json:"targetRepository"`
		// A deleted repository has no URL any more.
		Project        azureProject `json:"project"`
		RepositoryName string       `json:"repositoryName"`
	} `json:"resource"`
	ResourceContainers struct {
		Collection struct {
			BaseURL string `json:"baseUrl"`
		} `json:"collection"`
	} `json:"resourceContainers"`
}

type azureRepository struct {
	Name          string       `json:"name"`
	Project       azureProject `json:"project"`
	DefaultBranch string       `json:"defaultBranch"`
	RemoteURL     string       `json:"remoteUrl"`
	SSHURL        string       `json:"sshUrl"`
}

type azureProject struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	URL  string `json:"url"`
}

type azureCommit struct {
	CommitID string `json:"commitId"`
}

func decodeAzureDevOps(d *Delivery, name string) (draft, error) {
	switch azuredevops.Event(name) {
	case azuredevops.GitPushEventType:
		return decodeAs(d, azurePush)
	case azuredevops.GitPullRequestCreatedEventType, azuredevops.GitPullRequestUpdatedEventType,
		azuredevops.GitPullRequestMergedEventType:
		return decodeAs(d, func(p *azurePayload) draft {
			r := &p.Resource
			return pullRequest(r.PullRequestID, strings.TrimPrefix(name, "git.pullrequest."), r.LastMergeSourceCommit.CommitID).
				aboutAzure(&r.Repository).unlessAbridged()
		})
	case "git.repo.created", "git.repo.deleted", "git.repo.renamed", "git.repo.forked", "git.repo.statuschanged":
		return decodeAs(d, azureRepositoryChange)
	default:
		return unused(name)
	}
}

func (e draft) aboutAzure(r *azureRepository) draft {
	e.DefaultBranch = event.ParseRef(r.DefaultBranch).Name
	e.nameByURL(r.RemoteURL, r.SSHURL)
	if len(e.Repos) > 0 && r.Name != "" {
		e.nameByAzureProject(r.Project, r.Name)
	}
	return e
}

// nameByAzureProject serves generators, which give the project by its name or its id.
func (e *draft) nameByAzureProject(project azureProject, name string) {
	parent := path.Dir(e.Repos[0].Path)
	collection := path.Dir(parent)
	if strings.EqualFold(project.Name, name) {
		// A URL may then leave the project out. Under a server's path prefix, only
		// the payload shows whether it has.
		if !strings.EqualFold(path.Base(parent), name) {
			collection = parent
		}
		e.nameByURL(path.Join(e.host(), collection, "_git", name))
	}
	for _, key := range []string{project.Name, project.ID} {
		if key != "" {
			e.nameByPath(e.host(), path.Join(collection, key, name))
		}
	}
}

// unlessAbridged names the setting that leaves an event without its repository.
func (e draft) unlessAbridged() draft {
	if len(e.Repos) == 0 {
		e.Ignored = `it names no repository URL; set the subscription's "Resource details to send" to All`
	}
	return e
}

type azurePushPayload struct {
	Resource struct {
		RefUpdates refList[azureRefUpdate] `json:"refUpdates"`
		Commits    []azureCommit           `json:"commits"`
		Repository azureRepository         `json:"repository"`
	} `json:"resource"`
}

type azureRefUpdate struct {
	Name        string `json:"name"`
	OldObjectID string `json:"oldObjectId"`
	NewObjectID string `json:"newObjectId"`
}

func azurePush(p *azurePushPayload) draft {
	e := draft{Kind: event.Push}
	var commits []string
	// One list serves all refs, and does not say which commit is whose.
	if len(p.Resource.RefUpdates) == 1 {
		for _, commit := range p.Resource.Commits {
			commits = append(commits, commit.CommitID)
		}
	}
	for _, update := range p.Resource.RefUpdates {
		moved := move{before: update.OldObjectID, after: update.NewObjectID, commits: commits}
		e.Refs = append(e.Refs, moved.of(event.ParseRef(update.Name)))
	}
	return e.aboutAzure(&p.Resource.Repository).unlessAbridged()
}

func azureRepositoryChange(p *azurePayload) draft {
	r := &p.Resource
	e := draft{Kind: event.Repository, Change: event.Existence}.aboutAzure(&r.Repository)
	e.nameByURL(r.TargetRepository.RemoteURL)
	if r.OldName != "" && len(e.Repos) > 0 {
		e.nameByPath(e.host(), path.Join(path.Dir(e.Repos[0].Path), r.OldName))
	}
	if r.RepositoryName != "" {
		collection, _, found := strings.Cut(r.Project.URL, "/_apis/")
		if !found {
			collection = strings.TrimSuffix(p.ResourceContainers.Collection.BaseURL, "/")
		}
		e.nameByURL(collection + "/" + r.Project.Name + "/_git/" + r.RepositoryName)
	}
	return e
}
