package match

import (
	"strings"
	"text/template/parse"

	"github.com/refnudge/refnudge/internal/repo"
)

// maxRendered caps a template's result and each step towards it.
const maxRendered = 2048

// renderer fills in one set's templates. What it cannot be sure of becomes a
// repo.Wildcard.
type renderer struct {
	*reading
	goTemplate bool
	// trees holds nil for text that does not parse.
	trees map[string]*parse.Tree
}

func newRenderer(r *reading, goTemplate bool) *renderer {
	return &renderer{reading: r, goTemplate: goTemplate, trees: map[string]*parse.Tree{}}
}

func (r *renderer) render(text string, given *scope) string {
	return r.renderField(text, given, false)
}

// locator renders the fields that name a repository.
func (r *renderer) locator(given *scope) func(string) string {
	return func(text string) string { return r.renderField(text, given, true) }
}

func (r *renderer) renderField(text string, given *scope, locating bool) string {
	switch {
	case !r.spend(len(text)):
		return repo.Wildcard
	case !strings.Contains(text, "{{"):
		return text
	case r.precision == folded:
		return certainStart(text) + repo.Wildcard
	}
	if text = r.fill(text, given, locating); len(text) > maxRendered {
		return repo.Wildcard
	}
	return withoutBraces(text)
}

// fill makes a pass over the text for each matrix around it, from the outermost in.
func (r *renderer) fill(text string, given *scope, locating bool) string {
	if given == nil {
		return text
	}
	text = r.fill(text, given.outer, locating)
	if !r.spend(1+len(text)) || !strings.Contains(text, "{{") || (len(given.values) == 0 && !given.open) {
		// Argo CD makes no pass for a result that has no keys.
		return text
	}
	var out strings.Builder
	if e := (evaluation{&r.budget, given.parameters, locating}); r.goTemplate {
		r.renderGo(&out, text, e)
	} else {
		renderPlaceholders(&out, text, e)
	}
	if !r.spend(out.Len()) || out.Len() > maxRendered {
		return repo.Wildcard
	}
	return out.String()
}

// certainStart returns a URL up to the last slash before its first template, if that
// is past the host.
func certainStart(url string) string {
	literal, _, _ := strings.Cut(url, "{{")
	if _, rest, _ := strings.Cut(literal, "://"); !strings.Contains(rest, "/") || len(literal) > maxRendered/2 {
		return ""
	}
	return literal[:strings.LastIndexByte(literal, '/')+1]
}

// withoutBraces makes one wildcard of the templates that rendering left. In a list's
// value, a later matrix may still fill them.
func withoutBraces(rendered string) string {
	before, rest, found := strings.Cut(rendered, "{{")
	if !found {
		return rendered
	}
	var after string
	if last := strings.LastIndex(rest, "}}"); last >= 0 {
		after = rest[last+len("}}"):]
	}
	return before + repo.Wildcard + after
}

// renderPlaceholders fills the {{key}} of Argo CD's default style.
func renderPlaceholders(out *strings.Builder, text string, e evaluation) {
	for text != "" && out.Len() <= maxRendered {
		literal, rest, opened := strings.Cut(text, "{{")
		out.WriteString(literal)
		if !opened {
			return
		}
		var key string
		key, text, _ = strings.Cut(rest, "}}")
		if v := e.placeholder(strings.TrimSpace(key)); v.absent {
			// It is left for an inner matrix.
			out.WriteString("{{" + key + "}}")
		} else {
			out.WriteString(v.shown())
		}
	}
}

// renderGo walks the parsed template and never executes it, because execution
// cannot be cancelled.
func (r *renderer) renderGo(out *strings.Builder, text string, e evaluation) {
	tree, parsed := r.trees[text]
	if !parsed && r.spend(parseCost*len(text)) {
		tree = parse.New("field")
		tree.Mode = parse.SkipFuncCheck
		tree, _ = tree.Parse(text, "", "", map[string]*parse.Tree{})
		r.trees[text] = tree
	}
	if tree == nil {
		out.WriteString(repo.Wildcard)
		return
	}
	for _, node := range tree.Root.Nodes {
		if out.Len() > maxRendered {
			return
		}
		switch node := node.(type) {
		case *parse.TextNode:
			out.Write(node.Text)
		case *parse.ActionNode:
			out.WriteString(e.pipeline(node.Pipe).shown())
		default:
			out.WriteString(repo.Wildcard)
		}
	}
}
