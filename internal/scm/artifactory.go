package scm

import (
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
	"github.com/refnudge/refnudge/internal/secrets"
)

const artifactoryHeader = "X-Jfrog-Event-Auth"

func artifactory() *Sender {
	return registry(&Sender{
		Name:   "artifactory",
		proofs: []proof{signatureOrToken{signature{credential: credential{key: registryKey, header: artifactoryHeader}}}},
		eventOf: func(d *Delivery) string {
			recognised := (d.has("domain") && d.has("event_type")) || d.Header.Get(artifactoryHeader) != ""
			return nameIf(recognised, d.text("domain")+"."+d.text("event_type"))
		},
		decode: decodeArtifactory,
	})
}

// signatureOrToken is a header that holds either, and does not say which.
type signatureOrToken struct{ signature }

func (s signatureOrToken) verify(d *Delivery, set secrets.Set) bool {
	return s.signature.verify(d, set) || token{credential: s.credential}.verify(d, set)
}

type artifactoryPayload struct {
	Origin string `json:"jpd_origin"`
	Data   struct {
		Key   string `json:"repo_key"`
		Image string `json:"image_name"`
		Tag   string `json:"tag"`
		File  string `json:"name"`
	} `json:"data"`
}

// place has no host if the server does not know its own URL.
func (p *artifactoryPayload) place(prefix string) repo.ID {
	return repo.ID{Host: repo.Host(p.Origin), Path: prefix + p.Data.Key}
}

func decodeArtifactory(d *Delivery, name string) (draft, error) {
	switch name {
	case "docker.pushed", "docker.promoted", "docker.deleted":
		return decodeAs(d, func(p *artifactoryPayload) draft {
			e := draft{Kind: event.Artifact}
			e.addArtifact(d, p.Data.Image, p.Data.Tag, p.place(""))
			return e
		})
	case "artifact.deployed", "artifact.deleted":
		return decodeAs(d, func(p *artifactoryPayload) draft { return artifactoryChart(d, p) })
	default:
		return unused(name)
	}
}

// artifactoryChart takes every way to read a file's name as CHART-VERSION.tgz,
// since both parts may hold hyphens.
func artifactoryChart(d *Delivery, p *artifactoryPayload) draft {
	const longestFileName = 255
	e := draft{Kind: event.Artifact}
	if stem, ok := strings.CutSuffix(p.Data.File, ".tgz"); ok && len(stem) < longestFileName {
		for i := range len(stem) {
			if stem[i] != '-' {
				continue
			}
			if _, err := semver.NewVersion(stem[i+1:]); err == nil {
				e.addArtifact(d, stem[:i], stem[i+1:], p.place("artifactory/api/helm/"), p.place("artifactory/"))
			}
		}
	}
	if len(e.Refs) == 0 {
		e.Ignored = "the file is not a packaged chart"
	}
	return e
}
