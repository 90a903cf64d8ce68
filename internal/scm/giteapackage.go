package scm

import (
	"path"
	"strings"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

type giteaPackagePayload struct {
	Package struct {
		Type  string        `json:"type"`
		Owner gitHubAccount `json:"owner"`
		Name  string        `json:"name"`
		// Version is in lower case for a container, whatever was pushed.
		Version string `json:"version"`
		// URL is ROOT_URL/OWNER/-/packages/TYPE/NAME/VERSION.
		URL string `json:"html_url"`
	} `json:"package"`
}

func decodeGiteaPackage(d *Delivery) (draft, error) {
	return decodeAs(d, func(p *giteaPackagePayload) draft {
		e, changed := draft{Kind: event.Artifact}, p.Package
		ownerURL, _, _ := strings.Cut(changed.URL, "/-/packages/")
		place, _ := repo.Parse(ownerURL)
		switch changed.Type {
		case "container":
			// A registry is at the top of its host, even if the server is under a prefix.
			e.addArtifact(d, changed.Name, changed.Version, repo.ID{Host: place.Host, Path: changed.Owner.Login})
		case "helm":
			place.Path = path.Join(path.Dir(place.Path), "api/packages", changed.Owner.Login, "helm")
			e.addArtifact(d, changed.Name, changed.Version, place)
		default:
			e.Ignored = "the package is no image or chart"
		}
		return e
	})
}
