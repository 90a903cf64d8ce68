package limits

import "strings"

// Clip copies at most MaxText bytes of a caller's text, for keeping.
func Clip(text string) string {
	if len(text) > MaxText {
		return strings.ToValidUTF8(text[:MaxText], "") + "…"
	}
	return strings.Clone(text)
}
