package scm

import (
	"cmp"
	"strings"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

func harbor() *Sender {
	return &Sender{
		Name:   "harbor",
		id:     payloadID,
		proofs: []proof{token{credential: credential{key: "webhook.harbor.secret", header: "Authorization"}}},
		eventOf: func(d *Delivery) string {
			name := d.text("type")
			if strings.HasPrefix(name, "harbor.") || d.has("event_data") {
				return name
			}
			return ""
		},
		decode: decodeHarbor,
	}
}

// harborPayload has its data under one key or, as a CloudEvent, the other.
type harborPayload struct {
	EventData *harborData `json:"event_data"`
	Data      *harborData `json:"data"`
}

type harborData struct {
	Repository struct {
		FullName string `json:"repo_full_name"`
	} `json:"repository"`
	Resources refList[harborResource] `json:"resources"`
}

type harborResource struct {
	Tag string `json:"tag"`
	URL string `json:"resource_url"`
}

func decodeHarbor(d *Delivery, name string) (draft, error) {
	if name != "PUSH_ARTIFACT" && name != "harbor.artifact.pushed" {
		return unused(name)
	}
	return decodeAs(d, func(p *harborPayload) draft {
		e := draft{Kind: event.Artifact}
		data := cmp.Or(p.EventData, p.Data, &harborData{})
		for _, resource := range data.Resources {
			e.addImage(resource.URL, data.Repository.FullName, resource.Tag)
		}
		return e
	})
}

// addImage records a push to a registry. One by digest alone moves no tag.
func (e *draft) addImage(registryURL, name, tag string) {
	e.nameByPath(repo.Host(registryURL), name)
	if tag != "" && !strings.Contains(tag, ":") {
		e.Refs = append(e.Refs, event.Ref{Type: event.Tag, Name: tag})
	}
}
