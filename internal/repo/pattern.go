package repo

import "strings"

// Wildcard stands for any text, slashes included. It is not "*", which already
// means something in a version range.
const Wildcard = "…"

// IsPattern reports whether id holds a Wildcard.
func (id ID) IsPattern() bool {
	return strings.Contains(id.Host, Wildcard) || strings.Contains(id.Path, Wildcard)
}

// Covers reports whether id, which may be a pattern, names the repository
// other. A repository with no host is taken to be on id's.
func (id ID) Covers(other ID) bool {
	if other.Host == "" {
		other.Host = id.Host
	}
	if strings.Contains(id.Host, Wildcard) {
		// This wildcard may reach into the path, as in {{base}}/deploy.git.
		return Fits(id.String(), other.String())
	}
	return id.Host == other.Host && Fits(id.Path, other.Path)
}

// Affixes returns the text that starts and ends the path of every repository
// that the pattern covers.
func (id ID) Affixes() (prefix, suffix string) {
	if !strings.Contains(id.Host, Wildcard) {
		prefix, _, _ = strings.Cut(id.Path, Wildcard)
	}
	suffix = id.Path
	if last := strings.LastIndex(suffix, Wildcard); last >= 0 {
		suffix = suffix[last+len(Wildcard):]
	}
	return prefix, suffix
}

// Fits reports whether text can be had by filling in the pattern's wildcards.
func Fits(pattern, text string) bool {
	literal, pattern, wild := strings.Cut(pattern, Wildcard)
	if !wild {
		return literal == text
	}
	text, ok := strings.CutPrefix(text, literal)
	for ok {
		literal, pattern, wild = strings.Cut(pattern, Wildcard)
		if !wild {
			return strings.HasSuffix(text, literal)
		}
		_, text, ok = strings.Cut(text, literal)
	}
	return false
}

// Widen returns a pattern that covers all that id and other do: the owner that
// they share, or else their host, or else everything.
func (id ID) Widen(other ID) ID {
	switch {
	case id == other:
		return id
	case id.Host != other.Host || strings.Contains(id.Host, Wildcard):
		return ID{Host: Wildcard}
	}
	shared := 0
	for i := 0; i < min(len(id.Path), len(other.Path)) && id.Path[i] == other.Path[i]; i++ {
		if id.Path[i] == '/' {
			shared = i + 1
		}
	}
	return ID{Host: id.Host, Path: id.Path[:shared] + Wildcard}
}
