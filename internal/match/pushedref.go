package match

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/refnudge/refnudge/internal/event"
)

// pushedRef is a ref with what every subscription would work out about it.
type pushedRef struct {
	event.Ref
	// names are all the ways to write it as a revision.
	names                   []string
	mayBeDefault, isDefault bool
	// version is the name as a version range reads it.
	version  string
	versions map[string]*semver.Version
}

// refsOf returns the refs that an event moves.
func refsOf(e *event.Event) (refs []pushedRef) {
	for _, ref := range e.Refs {
		refs = append(refs, newPushedRef(e, ref))
	}
	if e.Kind != event.PullRequest || e.Request.Number == 0 {
		return refs
	}
	// Hosts keep these for a request, and send no push when they move. No host uses
	// another's names for anything else.
	for _, name := range []string{"pull/%d/head", "merge-requests/%d/head", "pull-requests/%d/from"} {
		refs = append(refs, newPushedRef(e, event.Ref{Type: event.OtherRef, Name: fmt.Sprintf("refs/"+name, e.Request.Number), After: e.Request.Head}))
	}
	for _, name := range []string{"pull/%d/merge", "merge-requests/%d/merge", "pull-requests/%d/merge"} {
		refs = append(refs, newPushedRef(e, event.Ref{Type: event.OtherRef, Name: fmt.Sprintf("refs/"+name, e.Request.Number)}))
	}
	return refs
}

func newPushedRef(e *event.Event, ref event.Ref) pushedRef {
	pushed := pushedRef{Ref: ref, names: []string{ref.Name}, version: ref.Name, mayBeDefault: e.MayBeDefault(ref)}
	pushed.isDefault = pushed.mayBeDefault && ref.Name == e.DefaultBranch
	if mayBeArtifact(e) {
		// OCI tags cannot hold a "+", so Helm writes it as "_".
		pushed.version = strings.ReplaceAll(ref.Name, "_", "+")
		pushed.names = append(pushed.names, pushed.version)
	}
	// As in Git, "refs/" may be left out.
	for _, refType := range []event.RefType{event.Branch, event.Tag, event.OtherRef} {
		if ref.MayBe(refType) {
			short := strings.TrimPrefix(event.Ref{Type: refType, Name: ref.Name}.String(), "refs/")
			pushed.names = append(pushed.names, short, "refs/"+short)
		}
	}
	return pushed
}

// mayBeArtifact allows for a CI job, whose URL need not show that it is a registry's
// or a Helm repository's.
func mayBeArtifact(e *event.Event) bool {
	return e.Kind == event.Artifact || (e.Kind == event.Push && e.Sender == event.Generic)
}

// versionAfter returns the version that follows prefix in the name, or nil.
func (p *pushedRef) versionAfter(prefix string) *semver.Version {
	if !strings.HasPrefix(p.Name, prefix) {
		return nil
	}
	version, parsed := p.versions[prefix]
	if !parsed {
		if p.versions == nil {
			p.versions = map[string]*semver.Version{}
		}
		version, _ = semver.NewVersion(p.version[len(prefix):])
		p.versions[prefix] = version
	}
	return version
}
