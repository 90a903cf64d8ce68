package repo

import (
	"fmt"
	"slices"
	"strings"
)

// maxAliased ends the search through aliases that lead in a circle.
const maxAliased = 64

// Aliases pair the names of one server, or of one part of it. Each name is a host
// and perhaps a path prefix.
type Aliases [][2]ID

// ParseAliases reads entries such as "gitea.gitea.svc=git.example.com" and
// "mirror.example.com/github=github.com".
func ParseAliases(entries []string) (Aliases, error) {
	var aliases Aliases
	for _, entry := range entries {
		left, right, _ := strings.Cut(entry, "=")
		one, other := At(split(left)), At(split(right))
		if one.Host == "" || other.Host == "" || strings.ContainsAny(right, "=") || strings.Contains(entry, "*") {
			return nil, fmt.Errorf("%q is not a pair such as mirror.example.com=github.com or mirror.example.com/github=github.com", entry)
		}
		// The longer is tried first, since it may lie under the other.
		if len(other.Path) > len(one.Path) {
			one, other = other, one
		}
		aliases = append(aliases, [2]ID{one, other})
	}
	return aliases, nil
}

// Expand returns ids, followed by the same repositories under their other names.
func (a Aliases) Expand(ids []ID) []ID {
	expanded := slices.Clip(ids)
	for i := 0; i < len(expanded) && len(expanded) < len(ids)+maxAliased; i++ {
		for _, pair := range a {
			moved, ok := expanded[i].move(pair[0], pair[1])
			if !ok {
				moved, ok = expanded[i].move(pair[1], pair[0])
			}
			if ok && !slices.Contains(expanded, moved) {
				expanded = append(expanded, moved)
			}
		}
	}
	return expanded
}

// move returns id under another prefix, if it is under from.
func (id ID) move(from, to ID) (ID, bool) {
	if id.Host != from.Host {
		return id, false
	}
	rest, under := id.Path, true
	if from.Path != "" {
		rest, under = strings.CutPrefix(id.Path+"/", from.Path+"/")
	}
	return ID{Host: to.Host, Path: strings.Trim(to.Path+"/"+rest, "/")}, under
}
