package scm

import (
	"cmp"
	"strings"

	"github.com/refnudge/refnudge/internal/event"
)

type gitHubPackagePayload struct {
	Package         *gitHubPackage `json:"package"`
	RegistryPackage *gitHubPackage `json:"registry_package"`
}

type gitHubPackage struct {
	Name    string        `json:"name"`
	Type    string        `json:"package_type"`
	Owner   gitHubAccount `json:"owner"`
	Version struct {
		// URL is a reference such as ghcr.io/acme/web:1.0, and names an Enterprise registry.
		URL       string `json:"package_url"`
		Container struct {
			Tag struct {
				Name string `json:"name"`
			} `json:"tag"`
		} `json:"container_metadata"`
	} `json:"package_version"`
}

func gitHubPackagePush(p *gitHubPackagePayload) draft {
	e := draft{Kind: event.Artifact}
	pushed := cmp.Or(p.Package, p.RegistryPackage)
	switch {
	case pushed == nil:
	case !strings.EqualFold(pushed.Type, "container"):
		e.Ignored = "the package is not in the container registry"
	default:
		e.addImage(cmp.Or(pushed.Version.URL, "ghcr.io"), pushed.Owner.Login+"/"+pushed.Name, pushed.Version.Container.Tag.Name)
	}
	return e
}
