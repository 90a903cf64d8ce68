// Package costly makes objects that are small to store and dear to match, for tests.
// Each reads github.com/tenant/r1 at its default branch.
package costly

import (
	"fmt"
	"strings"

	"github.com/refnudge/refnudge/internal/argocd"
)

// Repository is one that every object reads.
const Repository = owner + "r1"

const (
	owner       = "https://github.com/tenant/"
	destination = `"project":"default","destination":{"namespace":"default"}`
	templated   = `{"git":{"repoURL":"` + owner + `{{.name}}","revision":"HEAD"}}`
)

// Object is a manifest, as JSON.
type Object struct {
	Kind       argocd.Kind
	Name, JSON string
	// Storable is false if the API server would refuse it as too large.
	Storable bool
}

// Objects returns one of each kind, at a multiple of its size.
func Objects(scale int) []Object {
	object := func(kind argocd.Kind, name, annotations, spec string) Object {
		name = fmt.Sprintf("%s-x%d", name, scale)
		text := fmt.Sprintf(`{"apiVersion":"argoproj.io/v1alpha1","kind":%q,"metadata":{"name":%q,"annotations":{%s}},"spec":{%s}}`, kind, name, annotations, spec)
		return Object{kind, name, text, len(text) < 1400<<10 && len(annotations) < 256<<10}
	}
	set := func(name, annotations, generators string) Object {
		return object(argocd.ApplicationSet, name, annotations,
			`"goTemplate":true,"generators":[`+generators+`],"template":{"metadata":{},"spec":{`+destination+`}}`)
	}
	app := func(name, paths, sources string) Object {
		return object(argocd.Application, name, `"argocd.argoproj.io/manifest-generate-paths":"`+paths+`"`, destination+`,"sources":[`+sources+`]`)
	}
	many := func(count int, format string) string { return Numbered(count*scale, format, ",") }
	long := func(count int, text string) string { return strings.Repeat(text, count*scale) }
	fromYAML := func(text string) string { return matrix(`{"list":{"elementsYaml":"`+text+`"}}`, templated) }
	source := func(fields string) string { return `{"repoURL":"` + Repository + `"` + fields + `}` }

	return []Object{
		set("aliases", "", fromYAML("[{name: r1, a: &a "+long(40_000, "x")+", b: ["+long(10_000, "*a,")+"]}]")),
		set("nested-aliases", "", fromYAML("[{name: r1, a: &a ["+long(100, "x,")+"], b: &b ["+long(100, "*a,")+"], c: ["+long(100, "*b,")+"]}]")),
		set("circular-alias", "", fromYAML("[{name: r1}, &a [*a]]")),
		set("named-repos", `"refnudge/repos":"`+many(2000, "a/n%d")+`"`, matrix(list(`{"name":"r1"},`+many(2000, `{"name":"r%d{{.x}}"}`)), templated)),
		set("wide-matrix", "", matrix(matrix(list(many(4000, `{"name":"r%d"}`)), list("{"+many(5000, `"k%d":""`)+"}")), templated)),
		set("replaces", "", matrix(list(many(1000, `{"a":"%0100d"}`)),
			`{"git":{"repoURL":"`+owner+`{{ list `+long(50, `(replace \"\" .a .a) `)+`}}","revision":"HEAD"}}`)),
		set("long-template", "", matrix(list(many(1000, `{"name":"r%d"}`)), `{"git":{"repoURL":"`+owner+`{{.name}}`+long(10_000, "{{/**/}}")+`","revision":"HEAD"}}`)),
		app("globs", Numbered(20_000*scale, "/*x%d*", ";"), source("")),
		app("filtered-sources", Numbered(2000*scale, "d%d", ";"), many(1000, source(`,"path":"p%d"`))),
		app("lent-files", "", many(1000, source(`,"ref":"v","helm":{"valueFiles":["$v/%d"]}`))),
		app("value-files", "", source(`,"path":"`+long(20_000, "d")+`","helm":{"valueFiles":[`+many(2000, `"%d"`)+`]}`)),
		app("ranges", "", source("")+","+many(250, source(`,"targetRevision":"`+strings.Repeat("^1 ", 150)+`~%d"`))),
	}
}

// Numbered joins format's results for 0 to count-1.
func Numbered(count int, format, separator string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

func list(elements string) string { return `{"list":{"elements":[` + elements + `]}}` }

func matrix(first, second string) string {
	return `{"matrix":{"generators":[` + first + "," + second + `]}}`
}
