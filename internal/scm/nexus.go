package scm

import (
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // Nexus signs with nothing else, and HMAC does not rest on resistance to collisions.
	"encoding/hex"
	"slices"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
	"github.com/refnudge/refnudge/internal/secrets"
)

const nexusComponentEvent = "rm:repository:component"

func nexus() *Sender {
	return registry(&Sender{
		Name:        "nexus",
		eventHeader: "X-Nexus-Webhook-Id",
		id:          headerID("X-Nexus-Webhook-Delivery"),
		proofs:      []proof{nexusSignature{credential{key: registryKey, header: "X-Nexus-Webhook-Signature"}}},
		eventOf: func(d *Delivery) string {
			return nameIf(d.has("repositoryName"), d.firstPresent("component", nexusComponentEvent, "asset", "rm:repository:asset"))
		},
		decode: decodeNexus,
	})
}

// nexusSignature is an HMAC-SHA1 of the body, in hex.
type nexusSignature struct{ credential }

func (nexusSignature) of(d *Delivery, secret string) string {
	sum := hmac.New(sha1.New, []byte(secret))
	sum.Write(d.Body)
	return hex.EncodeToString(sum.Sum(nil))
}

func (s nexusSignature) verify(d *Delivery, set secrets.Set) bool {
	claimed, _ := s.presented(d)
	return slices.ContainsFunc(set[s.key].Values, func(secret string) bool { return isOneOf(claimed, s.of(d, secret)) })
}

func (s nexusSignature) sign(d *Delivery, set secrets.Set) {
	s.present(d, s.of(d, set[s.key].Values[0]))
}

type nexusPayload struct {
	Repository string `json:"repositoryName"`
	Component  struct {
		Format  string `json:"format"`
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"component"`
}

// decodeNexus gives names with no host, since Nexus sends none.
func decodeNexus(d *Delivery, name string) (draft, error) {
	if name != nexusComponentEvent {
		return unused(name)
	}
	return decodeAs(d, func(p *nexusPayload) draft {
		e, changed, served := draft{Kind: event.Artifact}, p.Component, repo.ID{Path: "repository/" + p.Repository}
		switch changed.Format {
		case "helm":
			e.addArtifact(d, changed.Name, changed.Version, served)
		case "docker", "oci":
			// Clients reach it by a port or subdomain of its own, or by either path.
			e.addArtifact(d, changed.Name, changed.Version, repo.ID{}, repo.ID{Path: p.Repository}, served)
		default:
			e.Ignored = "it names no image or chart"
		}
		return e
	})
}
