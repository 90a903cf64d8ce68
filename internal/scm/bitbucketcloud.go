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
		Name:         "bitbucket-cloud",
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

func decodeBitbucketCloud(d *Delivery, name string) (draft, error) {
	switch bitbucket.Event(name) {
	case bitbucket.RepoPushEvent:
		return decodeAs(d, bitbucketCloudPush)
	case bitbucket.PullRequestCreatedEvent, bitbucket.PullRequestUpdatedEvent,
		bitbucket.PullRequestMergedEvent, bitbucket.PullRequestDeclinedEvent:
		return decodeAs(d, func(p *bitbucket.PullRequestCreatedPayload) draft {
			request := &p.PullRequest
			return pullRequest(request.ID, strings.TrimPrefix(name, "pullrequest:"), request.Source.Commit.Hash).
				aboutBitbucketCloud(&request.Destination.Repository).aboutBitbucketCloud(&p.Repository)
		})
	case bitbucket.RepoUpdatedEvent:
		return decodeAs(d, bitbucketCloudUpdate)
	case bitbucket.RepoForkEvent:
		return decodeAs(d, func(p *bitbucket.RepoForkPayload) draft {
			return draft{Kind: event.Repository, Change: event.Existence}.aboutBitbucketCloud(&p.Fork)
		})
	case "repo:created", "repo:deleted", "repo:transfer", "repo:imported":
		return decodeAs(d, bitbucketCloudLifecycle)
	default:
		return unused(name)
	}
}

func (e draft) aboutBitbucketCloud(r *bitbucket.Repository) draft {
	e.nameByPath("bitbucket.org", r.FullName)
	e.nameByURL(r.Links.HTML.Href)
	return e
}

func bitbucketCloudPush(p *bitbucket.RepoPushPayload) draft {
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

func bitbucketCloudUpdate(p *bitbucket.RepoUpdatedPayload) draft {
	// A new main branch is not among the changes that it lists.
	e := draft{Kind: event.Repository, Change: event.DefaultBranch}.aboutBitbucketCloud(&p.Repository)
	if name := p.Changes.FullName; name.Old != name.New {
		e.Change = event.Existence
		e.nameByPath(e.host(), name.New, name.Old)
	}
	return e
}

// bitbucketCloudLifecyclePayload is ours because the library lacks these events.
type bitbucketCloudLifecyclePayload struct {
	Repository    bitbucket.Repository
	PreviousOwner struct{ Username string } `json:"previous_owner"`
}

func bitbucketCloudLifecycle(p *bitbucketCloudLifecyclePayload) draft {
	e := draft{Kind: event.Repository, Change: event.Existence}.aboutBitbucketCloud(&p.Repository)
	if owner := p.PreviousOwner.Username; owner != "" && len(e.Repos) > 0 {
		e.nameByPath(e.host(), owner+"/"+path.Base(e.Repos[0].Path))
	}
	return e
}
