package scm

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/secrets"
)

// Restore makes a delivery of a payload that was saved without its headers.
// An empty senderName or eventName is worked out from the payload.
func (all Senders) Restore(payload []byte, senderName, eventName string) (*Sender, *Delivery, error) {
	d := &Delivery{Header: http.Header{"Content-Type": {"application/json"}}, Body: payload}
	var likelyEvent string
	for _, likely := range all {
		if likelyEvent = likely.eventOf(d); likelyEvent != "" {
			senderName = cmp.Or(senderName, likely.Name)
			break
		}
	}
	if senderName == "" {
		return nil, nil, errors.New("cannot tell whose payload this is: check that it is JSON, or give --sender and --event")
	}
	sender, err := all.Named(senderName)
	if err != nil || sender.eventHeader == "" {
		return sender, d, err
	}
	eventName = cmp.Or(eventName, sender.eventOf(d), likelyEvent)
	if eventName == "" {
		return nil, nil, fmt.Errorf("cannot tell which %s event this is: give --event", sender.Name)
	}
	d.Header.Set(sender.eventHeader, eventName)
	return sender, d, nil
}

// CheckEvent fails if a person has given a restored payload the name of an event that it is not.
func (s *Sender) CheckEvent(d *Delivery, name string) error {
	own := s.eventOf(d)
	if s.eventHeader == "" && own != name {
		return fmt.Errorf("a %s payload names its own event: leave --event out", s.Name)
	}
	// Several names share a payload's shape, so only what the two would set off is compared.
	d.layouts = &s.layouts
	asNamed, namedErr := s.decode(d, name)
	asOwn, ownErr := s.decode(d, own)
	// An unused event may well look like a pull request, but none looks like a pushed commit.
	telling := asNamed.Ignored == "" || asOwn.Kind == event.Push && (*event.Event)(&asOwn).Commit() != ""
	if namedErr == nil && ownErr == nil && telling && asOwn.Kind != event.Other && asNamed.Kind != asOwn.Kind {
		return fmt.Errorf("--event is %s, but the payload is that of a %s event", name, asOwn.Kind)
	}
	return nil
}

// UsualEvents are names that the sender gives its events in a header, for a shell to offer.
func (s *Sender) UsualEvents() []string {
	switch s.Name {
	case event.GitHub, event.Gitea, "forgejo":
		return []string{"push", "pull_request", "create", "delete", "repository", "package"}
	case "gogs":
		return []string{"push", "pull_request", "create", "delete"}
	case event.GitLab:
		return []string{"push", "tag_push", "merge_request"}
	case event.BitbucketCloud:
		return []string{"repo:push", "pullrequest:created", "pullrequest:updated", "pullrequest:fulfilled", "pullrequest:rejected"}
	case event.BitbucketDataCenter:
		return []string{"repo:refs_changed", "pr:opened", "pr:from_ref_updated", "pr:merged", "pr:declined"}
	default:
		return nil
	}
}

// Sign authenticates a delivery as this sender would, in every way for which
// there is a secret. It reports whether there was one.
func (s *Sender) Sign(d *Delivery, set secrets.Set) bool {
	signed := false
	for _, proof := range s.proofs {
		if proof.configured(set) {
			proof.sign(d, set)
			signed = true
		}
	}
	if s.markerHeader != "" && d.Header.Get(s.markerHeader) == "" {
		d.Header.Set(s.markerHeader, "unknown")
	}
	return signed
}
