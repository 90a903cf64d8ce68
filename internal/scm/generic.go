package scm

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/refnudge/refnudge/internal/event"
)

// GenericPayload is what a CI job posts, with a bearer token.
type GenericPayload struct {
	// Repository is any URL of a Git repository, or an oci:// one.
	Repository string `json:"repository"`
	// Ref is a full ref, or the short name of a branch or tag.
	Ref string `json:"ref"`
	// Commit is optional. It is the hash of the commit that Ref now points to.
	Commit string `json:"commit,omitempty"`
	// DefaultBranch is optional. Without it any branch counts as HEAD.
	DefaultBranch string `json:"defaultBranch,omitempty"`
	// Files is optional. If given, it must hold every changed path.
	Files []string `json:"files,omitempty"`
}

func generic() *Sender {
	return &Sender{
		Name:   event.Generic,
		id:     headerID("X-Request-Id"),
		proofs: []proof{token{credential: credential{"webhook.generic.secret", "Authorization", "Bearer "}}},
		eventOf: func(d *Delivery) string {
			if d.peek("repository").Kind() == '"' || strings.HasPrefix(d.Header.Get("Authorization"), "Bearer ") {
				return "push"
			}
			return ""
		},
		decode: decodeGeneric,
		compose: func(push GenericPayload) ([]byte, string, error) {
			payload, err := json.Marshal(push, syntax())
			return payload, "", err
		},
	}
}

func decodeGeneric(d *Delivery, _ string) (draft, error) {
	e, err := decodeAs(d, genericPush)
	if err != nil {
		return draft{}, err
	}
	// A CI job must see its mistake, so this is refused where a host's would be ignored.
	if e.ignoreIfUnusable(); e.Ignored != "" {
		return draft{}, errors.New(`it needs the strings "repository" (a URL) and "ref"`)
	}
	if commit := d.peek("commit"); commit != nil && commit.Kind() != '"' && commit.Kind() != 'n' {
		return draft{}, errors.New(`"commit" must be a string`)
	}
	return e, checkCommit(d.text("commit"))
}

// checkCommit allows zeros, which a CI job gets from its host for a deleted ref.
func checkCommit(text string) error {
	if text != "" && !isZeroHash(text) && event.ParseCommit(text) == "" {
		return errors.New(`"commit" must be a hash of 7 to 64 hexadecimal digits`)
	}
	return nil
}

func genericPush(p *GenericPayload) draft {
	ref := event.ParseRef(p.Ref)
	ref.After = event.ParseCommit(p.Commit)
	e := pushOf(ref, changedFiles{paths: p.Files})
	e.DefaultBranch = event.ParseRef(p.DefaultBranch).Name
	if strings.HasPrefix(p.Repository, "oci://") {
		// A registry's tag points to no commit.
		e.Kind, e.Refs[0] = event.Artifact, event.Ref{Type: event.Tag, Name: ref.Name}
	}
	e.nameByURL(p.Repository)
	return e
}
