package scm

import (
	"cmp"
	"slices"
	"strings"

	bitbucketserver "github.com/go-playground/webhooks/v6/bitbucket-server"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/repo"
)

func bitbucketDataCenter() *Sender {
	return &Sender{
		Name:        event.BitbucketDataCenter,
		eventHeader: "X-Event-Key",
		id:          headerID("X-Request-Id"),
		proofs:      []proof{signature{credential: credential{"webhook.bitbucketserver.secret", "X-Hub-Signature", "sha256="}}},
		eventOf: func(d *Delivery) string {
			return cmp.Or(d.text("eventKey"), d.firstPresent("test", string(bitbucketserver.DiagnosticsPingEvent)))
		},
		decode: decodeBitbucketDataCenter,
	}
}

// dataCenterPayload serves every event but a push.
type dataCenterPayload struct {
	Repository  dataCenterRepository `json:"repository"`
	PullRequest struct {
		ID      int64 `json:"id"`
		FromRef struct {
			LatestCommit string `json:"latestCommit"`
		} `json:"fromRef"`
		ToRef struct {
			Repository dataCenterRepository `json:"repository"`
		} `json:"toRef"`
	} `json:"pullRequest"`
	Old dataCenterRepository `json:"old"`
	New dataCenterRepository `json:"new"`
}

type dataCenterRepository struct {
	Slug    string `json:"slug"`
	Project struct {
		Key string `json:"key"`
	} `json:"project"`
	Links struct {
		Clone []bitbucketLink `json:"clone"`
		Self  []bitbucketLink `json:"self"`
	} `json:"links"`
}

func decodeBitbucketDataCenter(d *Delivery, name string) (draft, error) {
	switch bitbucketserver.Event(name) {
	case bitbucketserver.RepositoryReferenceChangedEvent, "mirror:repo_synchronized":
		return decodeAs(d, dataCenterPush)
	case bitbucketserver.PullRequestOpenedEvent, bitbucketserver.PullRequestFromReferenceUpdatedEvent,
		bitbucketserver.PullRequestModifiedEvent, bitbucketserver.PullRequestMergedEvent,
		bitbucketserver.PullRequestDeclinedEvent, bitbucketserver.PullRequestDeletedEvent:
		return decodeAs(d, func(p *dataCenterPayload) draft {
			request := &p.PullRequest
			return pullRequest(request.ID, strings.TrimPrefix(name, "pr:"), request.FromRef.LatestCommit).
				aboutDataCenter(&request.ToRef.Repository)
		})
	case bitbucketserver.RepositoryModifiedEvent:
		return decodeAs(d, dataCenterModification)
	case bitbucketserver.RepositoryForkedEvent:
		return decodeAs(d, func(p *dataCenterPayload) draft {
			return draft{Kind: event.Repository, Change: event.Existence}.aboutDataCenter(&p.Repository)
		})
	case bitbucketserver.DiagnosticsPingEvent:
		return ping()
	default:
		return unused(name)
	}
}

func (e draft) aboutDataCenter(r *dataCenterRepository) draft {
	hosts := []string{}
	for _, link := range slices.Concat(firstLinks(r.Links.Clone), firstLinks(r.Links.Self)) {
		e.nameByURL(link.Href)
		hosts = append(hosts, repo.Host(link.Href))
	}
	if len(hosts) == 0 {
		// Old servers send no links, so the host is unknown.
		hosts = append(hosts, "")
	}
	if r.Project.Key != "" && r.Slug != "" {
		name := r.Project.Key + "/" + r.Slug
		// Only a clone link is sure to show the server's context path.
		e.UnderPrefix = e.UnderPrefix || len(r.Links.Clone) == 0
		for _, host := range hosts {
			e.nameByPath(host, name, "scm/"+name)
		}
	}
	return e
}

func firstLinks(links []bitbucketLink) []bitbucketLink {
	return links[:min(len(links), limits.MaxLinks)]
}

type dataCenterPushPayload struct {
	Repository       dataCenterRepository      `json:"repository"`
	Changes          refList[dataCenterChange] `json:"changes"`
	ToCommit         identified                `json:"toCommit"`
	Commits          []identified              `json:"commits"`
	RefLimitExceeded bool                      `json:"refLimitExceeded"`
}

type dataCenterChange struct {
	Reference   identified `json:"ref"`
	ReferenceID string     `json:"refId"`
	FromHash    string     `json:"fromHash"`
	ToHash      string     `json:"toHash"`
}

func dataCenterPush(p *dataCenterPushPayload) draft {
	e := draft{Kind: event.Push}
	var moved move
	// With several changes, the payload does not say which commit is whose.
	if len(p.Changes) == 1 {
		moved.tagged = p.ToCommit.ID
		for _, commit := range p.Commits {
			moved.commits = append(moved.commits, commit.ID)
		}
	}
	for i := range p.Changes {
		change := &p.Changes[i]
		moved.before, moved.after = change.FromHash, change.ToHash
		e.Refs = append(e.Refs, moved.of(event.ParseRef(cmp.Or(change.Reference.ID, change.ReferenceID))))
	}
	if p.RefLimitExceeded {
		e.Refs = []event.Ref{{Type: event.EveryRef}}
	}
	return e.aboutDataCenter(&p.Repository)
}

func dataCenterModification(p *dataCenterPayload) draft {
	// The payload does not show the default branch, which may be what changed.
	e := draft{Kind: event.Repository, Change: event.DefaultBranch}
	if p.Old.Slug != p.New.Slug || p.Old.Project != p.New.Project {
		e.Change = event.Existence
	}
	return e.aboutDataCenter(&p.New).aboutDataCenter(&p.Old)
}
