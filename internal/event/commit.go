package event

import "strings"

// Git abbreviates to seven digits at least, and SHA-256 has 64.
const shortestHash, longestHash = 7, 64

// ParseCommit returns a hash in lower case. It returns nothing for other text, and
// for the zeros by which senders mean "no commit".
func ParseCommit(text string) string {
	if len(text) < shortestHash || len(text) > longestHash || strings.Trim(text, "0") == "" ||
		strings.Trim(text, "0123456789abcdefABCDEF") != "" {
		return ""
	}
	return strings.ToLower(text)
}

// SameCommit reports whether two hashes, either perhaps abbreviated, name one commit.
func SameCommit(a, b string) bool {
	shared := min(len(a), len(b))
	return shared >= shortestHash && a[:shared] == b[:shared]
}
