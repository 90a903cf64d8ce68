package match_test

import (
	"math"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/repo"
)

const deploy = "https://github.com/acme/deploy"

type fataler interface{ Fatal(...any) }

// object takes its annotations and spec as the insides of YAML flow mappings.
func object(t fataler, kind argocd.Kind, name, annotations, spec string) *argocd.Object {
	data, err := yaml.YAMLToJSON([]byte("{metadata: {name: " + name + ", annotations: {" + annotations + "}}, spec: {" + spec + "}}"))
	if err != nil {
		t.Fatal(err)
	}
	return argocd.Decode(kind, data)
}

func about(kind event.Kind, urls string, refs ...string) *event.Event {
	e := &event.Event{Kind: kind, DefaultBranch: "main"}
	for url := range strings.FieldsSeq(urls) {
		id, _ := repo.Parse(url)
		e.Repos = append(e.Repos, id)
	}
	for _, ref := range refs {
		e.Refs = append(e.Refs, event.ParseRef(ref))
	}
	return e
}

func branch(url, name string) *event.Event { return about(event.Push, url, "refs/heads/"+name) }
func tag(url, name string) *event.Event    { return about(event.Push, url, "refs/tags/"+name) }
func image(url, name string) *event.Event  { return about(event.Artifact, url, "refs/tags/"+name) }
func pull(urls string) *event.Event        { return about(event.PullRequest, urls) }

func changed(change event.Change) *event.Event {
	e := about(event.Repository, deploy)
	e.Change = change
	return e
}

func touching(files ...string) *event.Event {
	e := branch(deploy, "main")
	e.Files, e.AllFiles = files, len(files) > 0
	return e
}

func matchOne(o *argocd.Object, e *event.Event) match.Result {
	index := match.NewIndex(nil)
	_ = index.Put(o)
	return index.Match(e, math.MaxInt)
}

type events []*event.Event

// rule is an object, the events that refresh it, and events that must not.
type rule struct {
	name, annotations, spec string
	yes, no                 events
}

func checkRules(t *testing.T, kind argocd.Kind, rules []rule) {
	t.Helper()
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			o := object(t, kind, "it", r.annotations, r.spec)
			for want, group := range []events{r.no, r.yes} {
				for _, e := range group {
					if got := matchOne(o, e); len(got.Targets) != want {
						t.Errorf("%d refreshes, want %d, for %+v", len(got.Targets), want, *e)
					}
				}
			}
		})
	}
}
