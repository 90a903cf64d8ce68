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
		FullName  string `json:"repo_full_name"`
		Namespace string `json:"namespace"`
		Name      string `json:"name"`
	} `json:"repository"`
	Resources refList[harborResource] `json:"resources"`
}

type harborResource struct {
	Tag string `json:"tag"`
	URL string `json:"resource_url"`
}

func decodeHarbor(d *Delivery, name string) (draft, error) {
	switch name {
	case "PUSH_ARTIFACT", "harbor.artifact.pushed", "DELETE_ARTIFACT", "harbor.artifact.deleted":
		return decodeAs(d, harborArtifact)
	default:
		return unused(name)
	}
}

func harborArtifact(p *harborPayload) draft {
	e := draft{Kind: event.Artifact}
	data := cmp.Or(p.EventData, p.Data, &harborData{})
	name := data.Repository.FullName
	if r := data.Repository; name == "" && r.Namespace != "" && r.Name != "" {
		name = r.Namespace + "/" + r.Name
	}
	for _, resource := range data.Resources {
		e.addImage(resource.URL, cmp.Or(name, imageName(resource.URL)), resource.Tag)
	}
	return e
}

// imageName is the path of a reference such as host:8443/charts/web:1.0 or host/web@sha256:ab.
func imageName(reference string) string {
	_, name, _ := strings.Cut(reference, "/")
	if end := strings.IndexAny(name, ":@"); end >= 0 {
		return name[:end]
	}
	return name
}

// addImage records a push to a registry, or a deletion. One by digest alone moves no tag.
func (e *draft) addImage(registryURL, name, tag string) {
	e.nameByPath(repo.Host(registryURL), name)
	if tag != "" && !strings.Contains(tag, ":") {
		e.Refs = append(e.Refs, event.Ref{Type: event.Tag, Name: tag})
	}
}
