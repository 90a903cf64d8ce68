package scm

import (
	"strings"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/repo"
)

// addArtifact records that a tag of an image, or a version of a chart, came or went.
// The name is under each ?registry= or, without one, each of the sender's places. A
// change by digest alone moves no tag.
func (e *draft) addArtifact(d *Delivery, name, tag string, places ...repo.ID) {
	if name == "" || tag == "" || strings.Contains(tag, ":") {
		return
	}
	e.nameArtifact(d, name, places...)
	e.Refs = append(e.Refs, event.Ref{Type: event.Tag, Name: tag})
}

func (e *draft) nameArtifact(d *Delivery, name string, places ...repo.ID) {
	if given := d.registries(); len(given) > 0 {
		places = given
	}
	for _, place := range places {
		e.nameByPath(place.Host, place.Path+"/"+name)
	}
}

// registries are the hosts and path prefixes that the hook's URL gives.
func (d *Delivery) registries() (places []repo.ID) {
	given := d.Query["registry"]
	for _, text := range given[:min(len(given), limits.MaxLinks)] {
		if place, _ := repo.Parse(text); place.Host != "" {
			places = append(places, place)
		}
	}
	return places
}

// rootOf is the top of the registry that a URL, a reference or a host names.
func rootOf(address string) repo.ID { return repo.ID{Host: repo.Host(address)} }
