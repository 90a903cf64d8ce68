package argocd_test

import (
	"strings"
	"testing"

	"github.com/refnudge/refnudge/internal/argocd"
)

func TestAChangeSaysWhatItCosts(t *testing.T) {
	const before = `{"metadata":{"name":"a","resourceVersion":"1","labels":{"l":"1"},"annotations":{"note":"1",` +
		`"argocd.argoproj.io/manifest-generate-paths":"p1"}},"spec":{"project":"1"},"status":{"sync":"1"}}`
	for field, want := range map[string]struct{ rerouted, edited bool }{
		`"sync":"`: {}, `"resourceVersion":"`: {}, `"l":"`: {false, true}, `"note":"`: {false, true}, `"p`: {true, true}, `"project":"`: {true, true},
	} {
		var last argocd.Change
		cache := argocd.NewCache()
		cache.Notify(func(change argocd.Change) { last = change })
		cache.Put(argocd.Decode(argocd.Application, []byte(before)))
		cache.Put(argocd.Decode(argocd.Application, []byte(strings.Replace(before, field+"1", field+"2", 1))))
		if edited := last.Content != last.Before.Content; last.Rerouted != want.rerouted || edited != want.edited {
			t.Errorf("changing %s: rerouted %v, edited %v", field, last.Rerouted, edited)
		}
	}
}

func TestOnlyErrorConditionsAreFailures(t *testing.T) {
	for conditions, want := range map[string]string{
		`{"type":"OrphanedResourceWarning","message":"w"},{"type":"ComparisonError","message":"m"}`: "ComparisonError: m",
		`{"type":"ErrorOccurred","status":"True","message":"m"}`:                                    "ErrorOccurred: m",
		`{"type":"ErrorOccurred","status":"False","message":"all good"}`:                            "",
	} {
		if got := argocd.Decode(argocd.Application, []byte(`{"status":{"conditions":[`+conditions+`]}}`)).Failure; got != want {
			t.Errorf("%s: got %q", conditions, got)
		}
	}
}
