package repo

import (
	"fmt"
	"slices"
	"strings"
)

// Scope is the patterns of the repositories that a hook speaks for, or a target hears of.
type Scope []ID

// ParseScope reads entries such as "github.com/team-a/*", in which "*" is any text.
func ParseScope(entries []string) (Scope, error) {
	var scope Scope
	for _, entry := range entries {
		id, ok := Parse(strings.ReplaceAll(entry, "*", Wildcard))
		if !ok || (id.Path == "" && id.Host != Wildcard) || (id.Host != Wildcard && strings.Contains(id.Host, Wildcard)) {
			return nil, fmt.Errorf("%q is not a pattern of repositories such as github.com/team-a/*", entry)
		}
		scope = append(scope, id)
	}
	return scope, nil
}

// Covers reports whether a repository, or all of a pattern, is in the scope. One that
// has no host is taken to be on a pattern's.
func (s Scope) Covers(id ID) bool {
	return slices.ContainsFunc(s, func(pattern ID) bool { return pattern.Covers(id) })
}

// Keep returns the names that are in the scope. One that has no host gets that of each
// pattern that covers it, since it would otherwise stand for its path on every host.
func (s Scope) Keep(names []ID) (kept []ID) {
	for _, name := range names {
		if !name.isPlain() {
			continue
		}
		for _, pattern := range s {
			pinned := name
			if name.Host == "" && pattern.Host != Wildcard {
				pinned.Host = pattern.Host
			}
			if pattern.Covers(pinned) && !slices.Contains(kept, pinned) {
				kept = append(kept, pinned)
			}
		}
	}
	return kept
}

// isPlain is false for a name that a server, or a second decoding, could take for another.
func (id ID) isPlain() bool {
	return !id.IsPattern() && !strings.ContainsAny(id.Path, `%\`) && !strings.Contains("/"+id.Path+"/", "/../")
}
