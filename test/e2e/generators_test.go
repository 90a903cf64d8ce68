//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/repo"
	"github.com/refnudge/refnudge/test/harness"
)

// shapes draws generators, in YAML's flow style, from few enough keys that they collide.
type shapes struct {
	*rand.Rand
	goTemplate bool
}

// probe marks the place of the generator whose fields are rendered.
const probe = "PROBE"

func (s shapes) oneOf(choices ...string) string { return choices[s.IntN(len(choices))] }

func (s shapes) reference() string {
	key := s.oneOf("rev", "rev", "rev", "values.rev", "name")
	if s.goTemplate {
		return "{{ ." + key + s.oneOf("", ` | default "fallback"`) + " }}"
	}
	return "{{" + key + "}}"
}

// list numbers its elements under the key row, from which Applications get distinct names.
func (s shapes) list(row string) string {
	value := func() string {
		if s.goTemplate && s.IntN(4) == 0 {
			return s.oneOf("false", "0", "[]", "{}", "null", `""`, "1.0", "1000000")
		}
		return s.oneOf("red", "green", "blue")
	}
	elements := harness.Many(1+s.IntN(2), func(i int) string {
		rev, nested := "rev: "+value(), "values: {rev: "+value()+"}"
		return fmt.Sprintf("{%s: e%d, %s}", row, i, s.oneOf(rev, rev+", "+nested, rev+", "+nested+", name: "+value()))
	})
	all := "[" + strings.Join(elements, ", ") + "]"
	return "{list: {" + s.oneOf("elements: "+all, "elements: "+all, "elements: [], elementsYaml: '"+all+"'") + "}" +
		s.oneOf("", "", ", selector: {matchLabels: {"+row+": e1}}") + "}"
}

func (s shapes) leaf(row string) string {
	clusters := "{clusters: {values: {rev: cluster}}}"
	if row == "rowB" {
		// The controller panics when it merges a list's values into a later cluster's.
		clusters = "{clusters: {}}"
	}
	return s.oneOf(s.list(row), s.list(row), s.list(row), clusters)
}

func (s shapes) generator() string {
	matrix := func(a, b string) string { return "{matrix: {generators: [" + a + ", " + b + "]}}" }
	merge := func(a, b string) string { return "{merge: {mergeKeys: [rowA], generators: [" + a + ", " + b + "]}}" }
	return s.oneOf(
		matrix(s.leaf("rowA"), probe),
		matrix(matrix(s.leaf("rowA"), s.leaf("rowB")), probe),
		matrix(merge(s.list("rowA"), s.leaf("rowA")), probe),
		matrix(s.leaf("rowA"), matrix(s.leaf("rowB"), probe)),
		matrix(merge(s.list("rowA"), s.list("rowA")), matrix(probe, s.leaf("rowB"))),
	)
}

// The controller fills in every string of a generator alike. So it is given a list where
// refnudge is given a git generator, and its Applications tell what the two fields became.
func TestWhateverTheRealControllerRendersIsMatched(t *testing.T) {
	const count = 240
	n := namespaceAlone(t)
	n.StartArgoCD(harness.StackOptions{SetControllerFlags: []string{"--concurrent-reconciliations=16"}})

	random, indexes := rand.New(rand.NewPCG(1, 2)), map[string]*match.Index{}
	specs := map[string]string{}
	n.Apply(harness.Many(count, func(i int) string {
		s, name := shapes{random, i%3 > 0}, fmt.Sprint("set", i)
		generator, repository, revision := s.generator(), s.oneOf("deploy", "r-"+s.reference()), "b-"+s.reference()
		placeholder := func(key string) string { return map[bool]string{false: "{{", true: "{{."}[s.goTemplate] + key + "}}" }
		suffix, fields := "app", placeholder("probeRepo")+"|"+placeholder("probeRev")
		for _, row := range []string{"rowA", "rowB"} {
			if strings.Contains(generator, row) {
				suffix += "-" + placeholder(row)
			}
		}
		set := func(probed string) string {
			return fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: %[1]s}, spec: {goTemplate: %t, generators: [%s],
  template: {metadata: {name: "%[1]s-%[4]s", annotations: {rendered: "%[1]s|%[5]s", argocd.argoproj.io/skip-reconcile: "true"}},
    spec: {project: default, destination: {server: "https://kubernetes.default.svc"}, %s}}}}`,
				name, s.goTemplate, strings.Replace(generator, probe, probed, 1), suffix, fields, harness.Source("http://127.0.0.1:1/unread", "HEAD", "."))
		}
		specs[name] = set(harness.GitGenerator(harness.RepoURL(repository), revision))
		data, err := json.Marshal(harness.Parse(t, specs[name])[0])
		harness.Check(t, err)
		indexes[name] = match.NewIndex(nil)
		harness.Check(t, indexes[name].Put(argocd.Decode(argocd.ApplicationSet, data)))
		return set(fmt.Sprintf("{list: {elements: [{probeRepo: %q, probeRev: %q}]}}", repository, revision))
	})...)

	for name := range specs {
		harness.Eventually(t, name+" is reconciled", func() bool {
			conditions, _, _ := unstructured.NestedSlice(n.Get(harness.SetKind, name).Object, "status", "conditions")
			return len(conditions) > 0
		})
	}

	matches := func(set, repository, branch string) bool {
		id, _ := repo.Parse(harness.RepoURL(repository))
		push := &event.Event{Kind: event.Push, Repos: []repo.ID{id}, DefaultBranch: "main", Refs: []event.Ref{{Type: event.Branch, Name: branch}}}
		return len(indexes[set].Match(push, 1).Targets) == 1
	}
	rendered, exact := map[string]bool{}, map[string]bool{}
	apps := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationList"}}
	harness.Check(t, n.Client.List(t.Context(), apps, client.InNamespace(n.Name)))
	for _, app := range apps.Items {
		fields := strings.Split(app.GetAnnotations()["rendered"], "|")
		set, repository, revision := fields[0], fields[1], fields[2]
		rendered[set] = true
		if !matches(set, repository, revision) {
			t.Errorf("a push to %s of %s is missed by %s", revision, repository, specs[set])
		} else if !matches(set, repository, "b-other") && !matches(set, "r-other", revision) {
			exact[set] = true
		}
	}
	t.Logf("the controller rendered %d of %d sets, and %d of those are matched exactly", len(rendered), count, len(exact))
	if len(rendered) < count/2 || len(exact) < len(rendered)/3 {
		t.Error("that is too few")
	}
}
