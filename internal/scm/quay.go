package scm

import (
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
)

func quay() *Sender {
	return registry(&Sender{
		Name:    quayName,
		eventOf: func(d *Delivery) string { return d.firstPresent("docker_url", "push") },
		decode:  decodeQuay,
	})
}

// quayPayload has no tags if it tells of a build or a scan.
type quayPayload struct {
	URL  string          `json:"docker_url"`
	Tags refList[string] `json:"updated_tags"`
}

func decodeQuay(d *Delivery, _ string) (draft, error) {
	return decodeAs(d, func(p *quayPayload) draft {
		e := draft{Kind: event.Artifact}
		if name := imageName(p.URL); name != "" {
			e.nameArtifact(d, name, rootOf(p.URL))
		}
		// One too many is enough to count for every tag.
		for _, tag := range p.Tags[:min(len(p.Tags), limits.MaxRefs+1)] {
			e.Refs = append(e.Refs, event.Ref{Type: event.Tag, Name: tag})
		}
		return e
	})
}
