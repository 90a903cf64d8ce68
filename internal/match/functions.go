package match

import (
	"path"
	"strconv"
	"strings"
)

// apply calls one of the functions that are rendered, with its arguments in a
// template's order. It reports false for any other, and for arguments that do not fit.
func apply(b *budget, name string, args []string) (string, bool) {
	is := func(function string, arguments int) bool { return name == function && len(args) == arguments }
	switch {
	case is("lower", 1):
		return strings.ToLower(args[0]), true
	case is("upper", 1):
		return strings.ToUpper(args[0]), true
	case is("trim", 1):
		return strings.TrimSpace(args[0]), true
	case is("base", 1):
		return path.Base(args[0]), true
	case is("dir", 1):
		return path.Dir(args[0]), true
	case is("trimPrefix", 2):
		return strings.TrimPrefix(args[1], args[0]), true
	case is("trimSuffix", 2):
		return strings.TrimSuffix(args[1], args[0]), true
	case is("trunc", 2):
		return truncate(args[0], args[1])
	// These two can cost the product of their arguments.
	case is("trimAll", 2) && b.spend(len(args[0])*len(args[1])):
		return strings.Trim(args[1], args[0]), true
	case is("replace", 3) && b.spend(strings.Count(args[2], args[0])*(itemCost+len(args[1]))):
		return strings.ReplaceAll(args[2], args[0], args[1]), true
	default:
		return "", false
	}
}

// truncate keeps the first bytes of text, or the last if their number is negative.
func truncate(number, text string) (string, bool) {
	count, err := strconv.Atoi(number)
	if count < 0 {
		return text[max(len(text)+count, 0):], err == nil
	}
	return text[:min(count, len(text))], err == nil
}
