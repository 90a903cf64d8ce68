package scm

import (
	"bytes"

	"github.com/refnudge/refnudge/internal/limits"
)

// longestEscape is how many bytes JSON may spend on one, as in \u0041.
const longestEscape = 6

// shorten replaces each string that is too long to be of use by a short one that
// is still too long. The JSON library has no limit of its own, and would copy a
// huge string many times over, to unquote it or to name it in an error.
func shorten(payload []byte) []byte {
	if len(payload) <= longestEscape*limits.MaxField {
		return payload
	}
	var short []byte
	copied := 0
	for start, end := nextString(payload, 0); end >= 0; start, end = nextString(payload, end+1) {
		limit := limits.MaxField
		if end-start > longestEscape*limits.MaxKey && bytes.HasPrefix(bytes.TrimLeft(payload[end+1:], " \t\r\n"), []byte(":")) {
			limit = limits.MaxKey
		}
		if end-start > longestEscape*limit {
			if short == nil {
				short = make([]byte, 0, len(payload)-(end-start)+limit+1)
			}
			short = append(append(short, payload[copied:start]...), bytes.Repeat([]byte("x"), limit+1)...)
			copied = end
		}
	}
	if short == nil {
		return payload
	}
	return append(short, payload[copied:]...)
}

// nextString finds the text between the next pair of quotes. With none, end is negative.
func nextString(payload []byte, from int) (start, end int) {
	quote := bytes.IndexByte(payload[from:], '"')
	if quote < 0 {
		return 0, -1
	}
	start = from + quote + 1
	for end = start; end < len(payload); end++ {
		switch payload[end] {
		case '\\':
			end++
		case '"':
			return start, end
		}
	}
	return 0, -1
}
