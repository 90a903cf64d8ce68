// Package scm recognises, verifies and decodes deliveries from Git hosts and
// registries. Nothing outside it knows a payload's shape.
package scm

import (
	"cmp"
	"path"
	"slices"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/repo"
)

// draft is an event that a sender is still filling in.
type draft event.Event

// nameByURL adds the identity of each usable URL.
func (e *draft) nameByURL(urls ...string) {
	for _, url := range urls {
		if id, ok := repo.Parse(url); ok {
			e.name(id)
		}
	}
}

// nameByPath adds names that the host's API knows the repository by, as
// generators do. They differ from its URLs on a server under a path prefix.
func (e *draft) nameByPath(host string, paths ...string) {
	for _, name := range paths {
		if id := repo.At(host, name); id.Path != "" {
			e.name(id)
		}
	}
}

// nameAsFormerly adds what each name was before a rename or a transfer, on the same
// host and under the same prefix. An empty owner or name has not changed.
func (e *draft) nameAsFormerly(owner, name string) {
	for _, id := range e.Repos {
		parent := path.Dir(id.Path)
		e.nameByPath(id.Host, path.Join(path.Dir(parent), cmp.Or(owner, path.Base(parent)), cmp.Or(name, path.Base(id.Path))))
	}
}

func (e *draft) name(id repo.ID) {
	if len(e.Repos) < limits.MaxRepos && len(id.Host)+len(id.Path) <= limits.MaxName && !slices.Contains(e.Repos, id) {
		e.Repos = append(e.Repos, id)
	}
}

// host is the host of the best-known name, or empty if there is none.
func (e *draft) host() string {
	if len(e.Repos) == 0 {
		return ""
	}
	return e.Repos[0].Host
}

// about names the repository by its URLs, the web URL first, and its owner/name.
func (e draft) about(fullName string, urls ...string) draft {
	e.nameByURL(urls...)
	if len(e.Repos) > 0 {
		e.nameByPath(e.host(), fullName)
	}
	return e
}
