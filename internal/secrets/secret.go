// Package secrets holds the webhook secrets, and reloads them as they change.
package secrets

import (
	"regexp"
	"strings"
)

// Key names a secret as argocd-secret does, such as "webhook.github.secret".
type Key string

// EnvVar is the environment variable that can hold the same secret.
func (k Key) EnvVar() string {
	name := strings.TrimPrefix(string(k), "webhook.")
	return "REFNUDGE_" + strings.ToUpper(strings.ReplaceAll(name, ".", "_"))
}

// Secret is what is configured under one key.
type Secret struct {
	// Values are all accepted, so that a rotation has no gap.
	Values []string
	// Unusable is set when something is configured that must not be accepted:
	// an Argo CD reference, or a file that cannot be read.
	Unusable bool
}

// Set is the secrets at one moment. It is never changed.
type Set map[Key]Secret

// referencePattern is Argo CD's $name:key or $key. Anyone can guess such text.
const referencePattern = `^\$([\w.-]+:)?[\w.-]+$`

// parse reads one secret a line, and sets Argo CD references apart.
func parse(text string) (values, references []string) {
	isReference := regexp.MustCompile(referencePattern).MatchString
	for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		switch line = strings.TrimSpace(line); {
		case isReference(line):
			references = append(references, line)
		case line != "":
			values = append(values, line)
		}
	}
	return values, references
}

// Values returns the secrets in a file's text.
func Values(text string) []string {
	values, _ := parse(text)
	return values
}

// whatToMount words where a reference points. A bare $key is not quoted,
// because it may be a password that happens to start with a dollar sign.
func whatToMount(reference string) string {
	name, key, named := strings.Cut(reference[1:], ":")
	if !named {
		return "the key of argocd-secret that it names"
	}
	return "key " + key + " of Secret " + name
}
