package match

import (
	"slices"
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
	if text, ok := e.given.values[strings.Join(keys, ".")]; ok {
		return known(text)
	}
	return value{absent: !e.given.open}
}
