package scm

import (
	"cmp"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

// distribution is CNCF Distribution, and GitLab's fork of it.
func distribution() *Sender {
	return registry(&Sender{
		Name: distributionName,
		eventOf: func(d *Delivery) string {
			return nameIf(d.peek("events").Kind() == '[' || d.headerStarts("Content-Type", "application/vnd.docker.distribution.events."), "events")
		},
		decode: decodeDistribution,
	})
}

type distributionPayload struct {
	Events refList[distributionEvent] `json:"events"`
}

type distributionEvent struct {
	Action string `json:"action"`
	Target struct {
		Repository string `json:"repository"`
		Tag        string `json:"tag"`
		URL        string `json:"url"`
	} `json:"target"`
	Request struct {
		Host string `json:"host"`
	} `json:"request"`
}

// place is the registry as the pusher called it.
func (p *distributionEvent) place() repo.ID { return rootOf(cmp.Or(p.Request.Host, p.Target.URL)) }

// decodeDistribution makes one event of all in the body, so each tag counts for
// each repository. That may refresh more, but never less.
func decodeDistribution(d *Delivery, _ string) (draft, error) {
	return decodeAs(d, func(p *distributionPayload) draft {
		e := draft{Kind: event.Artifact}
		for i := range p.Events {
			e.addDistributed(d, &p.Events[i])
		}
		if len(e.Refs) == 0 {
			return draft{Kind: event.Other, Ignored: "it pushes or deletes no tag"}
		}
		return e
	})
}

func (e *draft) addDistributed(d *Delivery, p *distributionEvent) {
	if p.Action == "push" || p.Action == "delete" {
		e.addArtifact(d, p.Target.Repository, p.Target.Tag, p.place())
	}
}
