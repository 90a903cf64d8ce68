package scm

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/repo"
)

// MessageHeader marks a request from refnudge itself, and names the sender whose
// secret signs it.
const MessageHeader = "X-Refnudge-Signed-As"

// Message is what one refnudge posts to another: an event that is decoded already.
// All that matters is in the body, so a captured delivery cannot be turned into one.
type Message struct {
	Event event.Event `json:"event"`
	// Since makes it a poll, which refreshes nothing. It is when the delivery was
	// accepted, in nanoseconds since 1970.
	Since int64 `json:"since,omitzero"`
}

// IsPoll reports whether it only asks how far its event has come.
func (m *Message) IsPoll() bool { return m.Since != 0 }

// Accepted is Since as a time.
func (m *Message) Accepted() time.Time { return time.Unix(0, m.Since) }

type envelope struct {
	Message *Message `json:"refnudge"`
}

// Wrap makes a request of a message, for this sender to Sign.
func (s *Sender) Wrap(m Message) *Delivery {
	// Its types hold nothing that can fail to encode.
	body, _ := json.Marshal(envelope{&m}, jsontext.AllowInvalidUTF8(true))
	return &Delivery{Header: http.Header{"Content-Type": {"application/json"}, MessageHeader: {s.Name}}, Body: body}
}

// comeBy takes what a refnudge that forwards an event says of its origin.
func (e *draft) comeBy(sent *event.Event) {
	if _, err := All().Named(sent.Sender); err == nil {
		e.Sender = sent.Sender
	}
	route := sent.Route
	route.Delivery, route.SenderID = limits.Clip(route.Delivery), limits.Clip(route.SenderID)
	route.Hops = min(max(route.Hops, 0), limits.MaxHops)
	route.Told = slices.DeleteFunc(first(route.Told, limits.MaxTold), func(digest string) bool { return len(digest) > maxDigest })
	e.ID, e.Route = route.SenderID, route
}

// first copies, so that what it cuts off can be freed.
func first(list []string, count int) []string { return slices.Clone(list[:min(len(list), count)]) }

// maxDigest is longer than any in a route.
const maxDigest = 16

// ScopesFit is a reason to refuse, since to cut scopes down would widen or lose the event.
func ScopesFit(scopes []repo.Scope) bool {
	text := 0
	for _, pattern := range slices.Concat(scopes...) {
		text += len(pattern.Host) + len(pattern.Path) + len(`{"host":"","path":""},`)
	}
	return len(scopes) <= limits.MaxScopes && text <= limits.MaxScopeText
}

// unwrap holds a message to the bounds of any other payload.
func (s *Sender) unwrap(d *Delivery) (Message, error) {
	var wrapped envelope
	lost, err := read(d.readable(), &wrapped, &s.layouts)
	if err != nil || wrapped.Message == nil {
		return Message{}, errors.New("this is no message from refnudge: check that both run the same release")
	}
	m := *wrapped.Message
	e := draft(m.Event)
	e.Sender, e.Hook, e.Route, e.Repos, e.Request.Action = s.Name, "", event.Route{}, nil, limits.Clip(e.Request.Action)
	if s.Name == event.Generic {
		e.comeBy(&m.Event)
	}
	if !ScopesFit(e.Scopes) {
		return Message{}, errors.New("the message has more scopes, or longer ones, than hooks can give it")
	}
	if !slices.Contains([]event.Kind{event.Push, event.PullRequest, event.Repository, event.Artifact}, e.Kind) {
		e.Kind, e.Ignored = event.Other, "the event is of a kind that this release does not know"
	}
	for _, id := range m.Event.Repos {
		e.name(id)
	}
	e.Request.Head = event.ParseCommit(e.Request.Head)
	for i := range e.Refs {
		ref := &e.Refs[i]
		ref.Before, ref.After = event.ParseCommit(ref.Before), event.ParseCommit(ref.After)
		ref.Commits = slices.DeleteFunc(first(ref.Commits, limits.MaxCommits), func(c string) bool { return event.ParseCommit(c) == "" })
	}
	lost.inRefs = lost.values > 0 && len(e.Refs) > 0
	e.bound(lost)
	if len(e.Repos) == 0 {
		return Message{}, errors.New("the message names no repository")
	}
	m.Event = event.Event(e)
	return m, nil
}
