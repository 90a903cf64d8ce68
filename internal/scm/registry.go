package scm

import (
	"net/http"
	"slices"
	"strings"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/secrets"
)

const registryKey secrets.Key = "webhook.registry.secret"

// registry makes a sender that uses the shared secret. Its own proofs, if it has
// any, come first.
func registry(s *Sender) *Sender {
	s.proofs = append(s.proofs, registrySecret{token{credential: credential{registryKey, "Authorization", "Bearer "}}})
	if s.id == nil {
		s.id = payloadID
	}
	eventOf, decode := s.eventOf, s.decode
	s.eventOf = func(d *Delivery) string {
		// No registry sends this field, and a CI job may add any others to it.
		if d.has("ref") {
			return ""
		}
		return eventOf(d)
	}
	s.decode = func(d *Delivery, name string) (draft, error) {
		e, err := decode(d, name)
		if err != nil {
			// After an error, some deliver again for ever and some switch the hook off.
			e = draft{Kind: event.Other, Ignored: err.Error()}
		}
		return e, nil
	}
	return s
}

// unknownRegistry acknowledges a body that no sender knows, at a URL that only a
// registry is given.
func unknownRegistry() *Sender {
	return registry(&Sender{
		Name:    "registry",
		eventOf: func(d *Delivery) string { return nameIf(d.Query.Has("token") || d.Query.Has("registry"), "unknown") },
		decode: func(*Delivery, string) (draft, error) {
			return draft{Kind: event.Other, Ignored: "the body is in no known registry's format: remove any template from the hook"}, nil
		},
	})
}

// nameIf is the event's name if the request is recognised, and else empty.
func nameIf(recognised bool, name string) string {
	if recognised {
		return name
	}
	return ""
}

func (d *Delivery) headerStarts(name, prefix string) bool {
	return strings.HasPrefix(d.Header.Get(name), prefix)
}

// registrySecret is a Bearer token, a Basic password or ?token=. Any one will do,
// because Pub/Sub may fill Authorization with a token of Google's.
type registrySecret struct{ token }

func (r registrySecret) offered(d *Delivery) bool { return r.token.offered(d) || d.Query.Has("token") }

func (r registrySecret) verify(d *Delivery, set secrets.Set) bool {
	_, password, _ := (&http.Request{Header: d.Header}).BasicAuth()
	inURL := d.Query.Get("token")
	// A "+" that was pasted into a URL arrives as a space.
	claims := []string{password, inURL, strings.ReplaceAll(inURL, " ", "+")}
	return r.token.verify(d, set) || slices.ContainsFunc(claims, func(claimed string) bool {
		return claimed != "" && isOneOf(claimed, set[r.key].Values...)
	})
}

// CannotTakeRefusal reports whether a sender answers a 403 by delivering again for ever,
// with all else queued behind it, or by switching its hook off.
func CannotTakeRefusal(sender string) bool {
	return sender == distributionName || sender == artifactRegistryName || sender == quayName
}

const distributionName, artifactRegistryName, quayName = "distribution", "artifact-registry", "quay"
