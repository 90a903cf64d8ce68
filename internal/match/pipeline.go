package match

import (
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/refnudge/refnudge/internal/repo"
)

// value is the result of part of a template. The zero value is unknown.
type value struct {
	text  string
	known bool
	// absent is a key that is surely not there, which default can stand in for.
	absent bool
	// place marks text that names the same repositories as the real value, in other letters.
	place bool
	// fields are some of an object's. Combining generators may add others.
	fields map[string]value
}

func known(text string) value {
	return value{text: text, known: len(text) <= maxRendered && !strings.Contains(text, repo.Wildcard)}
}

// shown keeps the literal parts of a value that is only partly known.
func (v value) shown() string {
	if v.known || v.text != "" {
		return v.text
	}
	return repo.Wildcard
}

// evaluation works out pipelines for one set of parameters.
type evaluation struct {
	budget *budget
	given  parameters
	// locating is set for a field that names a repository, where a place will do.
	locating bool
}

func (e evaluation) pipeline(pipe *parse.PipeNode) value {
	if len(pipe.Decl) > 0 || !e.budget.spend(itemCost*len(pipe.Cmds)) {
		return value{}
	}
	var piped []value
	for _, command := range pipe.Cmds {
		piped = []value{e.command(command.Args, piped)}
	}
	return piped[0]
}

func (e evaluation) command(words []parse.Node, piped []value) value {
	function, isCall := words[0].(*parse.IdentifierNode)
	if !isCall {
		if len(words) > 1 || len(piped) > 0 {
			return value{}
		}
		return e.operand(words[0])
	}
	if function.Ident == "index" && len(piped) == 0 {
		return e.index(words[1:])
	}

	var args []value
	for _, word := range words[1:] {
		args = append(args, e.operand(word))
	}
	return e.call(function.Ident, append(args, piped...))
}

func (e evaluation) call(name string, args []value) value {
	if name == "default" && len(args) == 2 {
		if given := args[1]; given.absent || (given.known && given.text == "") {
			return args[0]
		}
		return args[1]
	}
	if last := len(args) - 1; last >= 0 && args[last].place &&
		((name == "lower" && last == 0) || (name == "trimSuffix" && last == 1 && args[0].text == ".git")) {
		return args[last]
	}
	if slices.ContainsFunc(args, func(arg value) bool { return !arg.known }) {
		return value{}
	}
	texts := make([]string, len(args))
	for i, arg := range args {
		if texts[i] = arg.text; !e.budget.spend(itemCost + len(arg.text)) {
			return value{}
		}
	}
	if result, ok := apply(e.budget, name, texts); ok {
		return known(result)
	}
	return value{}
}

func (e evaluation) operand(node parse.Node) value {
	switch node := node.(type) {
	case *parse.FieldNode:
		return e.field(node.Ident)
	case *parse.StringNode:
		return known(node.Text)
	case *parse.NumberNode:
		// Zero counts as empty, and other spellings do not print as they are written.
		if node.Int64 == 0 || node.Text != strconv.FormatInt(node.Int64, 10) {
			return value{}
		}
		return known(node.Text)
	case *parse.PipeNode:
		return e.pipeline(node)
	default:
		return value{}
	}
}

// index is how a template refers to a key with a dash in it.
func (e evaluation) index(words []parse.Node) value {
	var keys []string
	for i, word := range words {
		switch word := word.(type) {
		case *parse.DotNode:
		case *parse.StringNode:
			keys = append(keys, word.Text)
		case *parse.FieldNode:
			if i > 0 {
				return value{}
			}
			keys = slices.Clone(word.Ident)
		default:
			return value{}
		}
	}
	return e.field(keys)
}

func (e evaluation) field(keys []string) value {
	if len(keys) == 0 || strings.Contains(keys[0], repo.Wildcard) {
		return value{}
	}
	v, found := e.given.values[keys[0]]
	if !found {
		return value{absent: !e.given.open}
	}
	for _, key := range keys[1:] {
		v = v.fields[key]
	}
	if v.place && !e.locating {
		return value{}
	}
	return v
}

// placeholder looks up a key of the default style, whose dots are part of it.
func (e evaluation) placeholder(key string) value {
	v := e.field([]string{key})
	if parent, _, _ := strings.Cut(key, "."); v.absent {
		// A parent that cannot be read may have any key under it.
		return value{absent: e.field([]string{parent}).absent}
	}
	return v
}
