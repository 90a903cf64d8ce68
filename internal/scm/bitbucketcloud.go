package scm

import (
	"path"
	"strings"

	"github.com/go-playground/webhooks/v6/bitbucket"

	"github.com/refnudge/refnudge/internal/event"
)

func bitbucketCloud() *Sender {
	const uuidHeader = "X-Hook-Uuid"
	return &Sender{
		Name:         event.BitbucketCloud,
		eventHeader:  "X-Event-Key",
		markerHeader: uuidHeader,
		id:           headerID("X-Request-UUID"),
		proofs: []proof{
			signature{credential: credential{"webhook.bitbucket.secret", "X-Hub-Signature", "sha256="}},
			// Bitbucket shows a UUID in braces, and may send it without.
			token{credential: credential{key: "webhook.bitbucket.uuid", header: uuidHeader}, brackets: "{}"},
		},
		eventOf: func(d *Delivery) string {
			return d.firstPresent("push", "repo:push", "pullrequest", "pullrequest:updated", "repository.links.html", "repo:updated")
		},
		decode: decodeBitbucketCloud,
	}
}

// bitbucketCloudPayload serves every event but a push.
type bitbucketCloudPayload struct {
	Repository  bitbucketCloudRepository `json:"repository"`
	Fork        bitbucketCloudRepository `json:"fork"`
	PullRequest struct {
		ID     int64 `json:"id"`
		Source struct {
			Commit bitbucketCloudCommit `json:"commit"`
		} `json:"source"`
		Destination struct {
			Repository bitbucketCloudRepository `json:"repository"`
		} `json:"destination"`
	} `json:"pullrequest"`
	Changes struct {
		FullName struct {
			Old string `json:"old"`
			New string `json:"new"`
		} `json:"full_name"`
	} `json:"changes"`
	PreviousOwner struct {
		Username string `json:"username"`
	} `json:"previous_owner"`
}

type bitbucketCloudRepository struct {
	FullName string `json:"full_name"`
	Links    struct {
		HTML bitbucketLink `json:"html"`
	} `json:"links"`
}

type bitbucketLink struct {
	Href string `json:"href"`
}

type bitbucketCloudCommit struct {
	Hash string `json:"hash"`
}

func decodeBitbucketCloud(d *Delivery, name string) (draft, error) {
	switch bitbucket.Event(name) {
	case bitbucket.RepoPushEvent:
		return decodeAs(d, bitbucketCloudPush)
	case bitbucket.PullRequestCreatedEvent, bitbucket.PullRequestUpdatedEvent,
		bitbucket.PullRequestMergedEvent, bitbucket.PullRequestDeclinedEvent:
		return decodeAs(d, func(p *bitbucketCloudPayload) draft {
			request := &p.PullRequest
			return pullRequest(request.ID, strings.TrimPrefix(name, "pullrequest:"), request.Source.Commit.Hash).
				aboutBitbucketCloud(&request.Destination.Repository).aboutBitbucketCloud(&p.Repository)
		})
	case bitbucket.RepoUpdatedEvent:
		return decodeAs(d, bitbucketCloudUpdate)
	case bitbucket.RepoForkEvent:
		return decodeAs(d, func(p *bitbucketCloudPayload) draft {
			return draft{Kind: event.Repository, Change: event.Existence}.aboutBitbucketCloud(&p.Fork)
		})
	case "repo:created", "repo:deleted", "repo:transfer", "repo:imported":
		return decodeAs(d, bitbucketCloudLifecycle)
	default:
		return unused(name)
	}
}

func (e draft) aboutBitbucketCloud(r *bitbucketCloudRepository) draft {
	e.nameByPath("bitbucket.org", r.FullName)
	e.nameByURL(r.Links.HTML.Href)
	return e
}

type bitbucketCloudPushPayload struct {
	Repository bitbucketCloudRepository `json:"repository"`
	Push       struct {
		Changes refList[bitbucketCloudChange] `json:"changes"`
	} `json:"push"`
}

type bitbucketCloudChange struct {
	Old     bitbucketCloudRef      `json:"old"`
	New     bitbucketCloudRef      `json:"new"`
	Commits []bitbucketCloudCommit `json:"commits"`
}

type bitbucketCloudRef struct {
	Type   string               `json:"type"`
	Name   string               `json:"name"`
	Target bitbucketCloudCommit `json:"target"`
}

func bitbucketCloudPush(p *bitbucketCloudPushPayload) draft {
	e := draft{Kind: event.Push}
	for i := range p.Push.Changes {
		change := &p.Push.Changes[i]
		ref := &change.New
		if ref.Name == "" {
			ref = &change.Old
		}
		// A target is a commit, even an annotated tag's.
		moved := move{before: change.Old.Target.Hash, after: change.New.Target.Hash, tagged: change.New.Target.Hash}
		for j := range change.Commits {
			moved.commits = append(moved.commits, change.Commits[j].Hash)
		}
		e.Refs = append(e.Refs, moved.of(typedRef(ref.Type, ref.Name)))
	}
	return e.aboutBitbucketCloud(&p.Repository)
}

func bitbucketCloudUpdate(p *bitbucketCloudPayload) draft {
	// A new main branch is not among the changes that it lists.
	e := draft{Kind: event.Repository, Change: event.DefaultBranch}.aboutBitbucketCloud(&p.Repository)
	if name := p.Changes.FullName; name.Old != name.New {
		e.Change = event.Existence
		e.nameByPath(e.host(), name.New, name.Old)
	}
	return e
}

func bitbucketCloudLifecycle(p *bitbucketCloudPayload) draft {
	e := draft{Kind: event.Repository, Change: event.Existence}.aboutBitbucketCloud(&p.Repository)
	if owner := p.PreviousOwner.Username; owner != "" && len(e.Repos) > 0 {
		e.nameByPath(e.host(), owner+"/"+path.Base(e.Repos[0].Path))
	}
	return e
}
