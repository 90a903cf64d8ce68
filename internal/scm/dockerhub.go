package scm

import (
	"github.com/refnudge/refnudge/internal/event"
)

func dockerHub() *Sender {
	return registry(&Sender{
		Name:    "docker-hub",
		eventOf: func(d *Delivery) string { return d.firstPresent("push_data", "push") },
		decode:  decodeDockerHub,
	})
}

type dockerHubPayload struct {
	Push struct {
		Tag string `json:"tag"`
	} `json:"push_data"`
	Repository struct {
		Name string `json:"repo_name"`
	} `json:"repository"`
}

func decodeDockerHub(d *Delivery, _ string) (draft, error) {
	return decodeAs(d, func(p *dockerHubPayload) draft {
		e := draft{Kind: event.Artifact}
		e.addArtifact(d, p.Repository.Name, p.Push.Tag, rootOf("docker.io"))
		return e
	})
}
