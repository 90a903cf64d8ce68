package scm

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/secrets"
)

// Senders is a list of senders in the order that they are tried.
type Senders []*Sender

// All returns every sender. The order matters, because they imitate each other:
// Forgejo sends Gitea's headers, Gitea sends Gogs', and Gogs sends GitHub's. The
// registries come before generic, which takes any other request with a Bearer token.
func All() Senders {
	return Senders{
		giteaFamily("forgejo", "X-Forgejo-"),
		giteaFamily(event.Gitea, "X-Gitea-"),
		gogs(),
		gitHub(),
		gitLab(),
		bitbucketCloud(),
		bitbucketDataCenter(),
		azureDevOps(),
		harbor(),
		nexus(),
		artifactory(),
		codeCommit(),
		ecr(),
		acr(),
		artifactRegistry(),
		quay(),
		dockerHub(),
		distribution(),
		unknownRegistry(),
		generic(),
	}
}

// Sender is one Git host or registry.
type Sender struct {
	Name string

	// eventHeader names the event. It is empty if the payload does.
	eventHeader string
	// markerHeader, if set, must be there too.
	markerHeader string
	id           func(*Delivery) string
	// proofs are the ways that it authenticates, the strongest first.
	proofs []proof
	// eventOf names the event from a payload alone, or is empty if the payload is
	// another sender's.
	eventOf func(*Delivery) string
	decode  func(d *Delivery, name string) (draft, error)
	// compose, if set, makes a push's payload for refnudge send, and names its event.
	compose func(GenericPayload) (payload []byte, name string, err error)

	layouts layouts
}

// Named returns the sender of that name.
func (all Senders) Named(name string) (*Sender, error) {
	var names []string
	for _, sender := range all {
		if sender.Name == name {
			return sender, nil
		}
		names = append(names, sender.Name)
	}
	return nil, fmt.Errorf("%q is no sender: use one of %s", name, strings.Join(names, ", "))
}

// SecretKeys lists every secret that a sender can use, each once.
func (all Senders) SecretKeys() []secrets.Key {
	var keys []secrets.Key
	for _, sender := range all {
		keys = append(keys, sender.SecretKeys()...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// SecretKeys lists the secrets that this sender can use, the main one first.
func (s *Sender) SecretKeys() []secrets.Key {
	var keys []secrets.Key
	for _, proof := range s.proofs {
		keys = append(keys, proof.keys()...)
	}
	return slices.Compact(keys)
}

func (s *Sender) recognises(d *Delivery) bool {
	if s.eventHeader == "" {
		return s.eventOf(d) != ""
	}
	return d.Header.Get(s.eventHeader) != "" && (s.markerHeader == "" || d.Header.Get(s.markerHeader) != "")
}

// Decode turns a delivery into an event, without verifying it. A host's JSON object
// is at worst ignored, because hosts pause or disable a hook that gets errors.
func (s *Sender) Decode(d *Delivery) (event.Event, error) {
	name := d.Header.Get(s.eventHeader)
	if s.eventHeader == "" {
		name = s.eventOf(d)
	}
	d.layouts = &s.layouts
	e, err := s.decode(d, name)
	if err != nil {
		return event.Event{}, fmt.Errorf("cannot use this %s payload: %w", s.Name, err)
	}
	e.Sender, e.ID = s.Name, limits.Clip(s.id(d))
	e.bound(d.lost)
	e.ignoreIfUnusable()
	return event.Event(e), nil
}

func (e *draft) ignoreIfUnusable() {
	// A ref without a name must not cost the others their refresh.
	e.Refs = slices.DeleteFunc(e.Refs, func(ref event.Ref) bool { return ref.Name == "" && ref.Type != event.EveryRef })
	switch {
	case e.Ignored != "":
	case len(e.Repos) == 0:
		e.Ignored = "it names no repository URL"
	case len(e.Refs) == 0 && (e.Kind == event.Push || e.Kind == event.Artifact):
		e.Ignored = "it changes no branch or tag"
	}
}

func headerID(name string) func(*Delivery) string {
	name = http.CanonicalHeaderKey(name)
	return func(d *Delivery) string { return d.Header.Get(name) }
}

func payloadID(d *Delivery) string { return d.text("id") }

func ping() (draft, error) {
	return draft{Kind: event.Ping, Ignored: "a ping refreshes nothing, but the hook works"}, nil
}

func unused(name string) (draft, error) {
	return draft{Kind: event.Other, Ignored: fmt.Sprintf("the event %q affects nothing in Argo CD", limits.Clip(name))}, nil
}

// pullRequest takes the actions that cannot change what a generator lists, so
// that one added by the host later refreshes.
func pullRequest(number int64, action, head string, inert ...string) draft {
	request := event.Request{Number: int(number), Action: limits.Clip(action), Head: event.ParseCommit(head)}
	e := draft{Kind: event.PullRequest, Request: request}
	if slices.Contains(inert, action) {
		e.Ignored = fmt.Sprintf("the action %q cannot change what a generator lists", action)
	}
	return e
}
