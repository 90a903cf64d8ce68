package scm

import (
	"encoding/base64"
	"errors"
	"strings"

	"github.com/refnudge/refnudge/internal/event"
)

// artifactRegistry is Google's, through a Pub/Sub push subscription.
func artifactRegistry() *Sender {
	return registry(&Sender{
		Name: artifactRegistryName,
		id:   func(d *Delivery) string { return d.text("message.messageId") },
		eventOf: func(d *Delivery) string {
			if d.has("message") && d.has("subscription") {
				return "wrapped"
			}
			action := d.text("action")
			return nameIf((action == "INSERT" || action == "DELETE") && (d.has("tag") || d.has("digest")), "unwrapped")
		},
		decode: decodeArtifactRegistry,
	})
}

type artifactRegistryChange struct {
	// Tag is a whole reference, such as us-docker.pkg.dev/acme/charts/web:1.0.
	Tag string `json:"tag"`
}

func decodeArtifactRegistry(d *Delivery, name string) (draft, error) {
	message := d
	if name == "wrapped" {
		data, err := base64.StdEncoding.DecodeString(d.text("message.data"))
		if err != nil {
			return draft{}, errors.New("the message's data is too long, or not base64")
		}
		message = &Delivery{Body: data, layouts: d.layouts}
	}
	return decodeAs(message, func(p *artifactRegistryChange) draft {
		e := draft{Kind: event.Artifact}
		_, image, _ := strings.Cut(p.Tag, "/")
		image, tag, _ := strings.Cut(image, ":")
		e.addArtifact(d, image, tag, rootOf(p.Tag))
		return e
	})
}
