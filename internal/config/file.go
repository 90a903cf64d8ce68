package config

import "github.com/refnudge/refnudge/internal/repo"

// Target is another cluster's refnudge, to which events are forwarded.
type Target struct {
	Name string
	URL  string
	// Repos is empty if it hears of every repository.
	Repos repo.Scope
	// Secrets are the lines of SECRETS_DIR/forward/NAME. The first is sent.
	Secrets []string
	// CA is the PEM of SECRETS_DIR/forward/NAME.ca.crt, if there is one.
	CA string
}
