package scm

import (
	"cmp"
	"slices"
	"strings"

	bitbucketserver "github.com/go-playground/webhooks/v6/bitbucket-server"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

func bitbucketDataCenter() *Sender {
	return &Sender{
		Name:        "bitbucket-datacenter",
		eventHeader: "X-Event-Key",
		id:          headerID("X-Request-Id"),
		proofs:      []proof{signature{credential: credential{"webhook.bitbucketserver.secret", "X-Hub-Signature", "sha256="}}},
		eventOf: func(d *Delivery) string {
			return cmp.Or(d.peek("eventKey").Str, d.firstPresent("test", string(bitbucketserver.DiagnosticsPingEvent)))
		},
		decode: decodeBitbucketDataCenter,
	}
}

// dataCenterPayload is ours because every type of the library's refuses a date
// such as 2026-01-02T03:04:05+02:00, and leaves the links untyped.
type dataCenterPayload struct {
	Repository       dataCenterRepository
	Changes          []bitbucketserver.RepositoryChange
	ToCommit         struct{ ID string }
	Commits          []struct{ ID string }
	RefLimitExceeded bool
	PullRequest      struct {
		ID      int64
		FromRef struct{ LatestCommit string }
		ToRef   struct{ Repository dataCenterRepository }
	}
	Old, New dataCenterRepository
}

type dataCenterRepository struct {
	Slug    string
	Project struct{ Key string }
	Links   struct {
		Clone, Self []struct{ Href string }
	}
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
	for _, link := range slices.Concat(r.Links.Clone, r.Links.Self) {
		e.nameByURL(link.Href)
		hosts = append(hosts, repo.Host(link.Href))
	}
	if len(hosts) == 0 {
		// Old servers send no links, so the host is unknown.
		hosts = append(hosts, "")
	}
	if r.Project.Key != "" && r.Slug != "" {
		name := r.Project.Key + "/" + r.Slug
		for _, host := range hosts {
			e.nameByPath(host, name, "scm/"+name)
		}
	}
	return e
}

func dataCenterPush(p *dataCenterPayload) draft {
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
