package argocd_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/internal/argocd"
)

func TestAnAnnotationInAnotherCaseIsAnotherAnnotation(t *testing.T) {
	for _, kind := range argocd.Kinds() {
		object := argocd.Decode(kind, []byte(`{"metadata":{"annotations":{"refnudge/Owed":"1","argocd.argoproj.io/Refresh":"normal","refnudge/Repos":"x"}}}`))
		if object.Requests != nil || object.Filters.Repos != "" || object.Problem != nil {
			t.Errorf("got %+v", object)
		}
	}
}

func TestASpecIsReadInAnyCaseAsArgoCDReadsIt(t *testing.T) {
	for name, read := range map[string]bool{"azuredevops": true, "azureDevOps": true, "azure_devops": false} {
		object := argocd.Decode(argocd.ApplicationSet, []byte(`{"spec":{"generators":[{"matrix":{"generators":[{"merge":{"Generators":[{"pullrequest":{"`+name+`":{"REPO":"r"}}}]}}]}}]}}`))
		provider := object.Spec.Generators[0].Matrix.Generators[0].Merge.Generators[0].PullRequest.AzureDevOps
		if (provider != nil && provider.Repo == "r") != read {
			t.Errorf("%s: got %+v", name, provider)
		}
	}
}

func TestAMistypedFieldIsNamedAndTheRestCounts(t *testing.T) {
	object := argocd.Decode(argocd.Application, []byte(`{"status":{"conditions":[3,{"type":"ComparisonError"}],"health":[]},"metadata":{"name":"a"},`+
		`"spec":{"generators":{},"sources":[{"path":{"a":1},"repoURL":"first"},7,{"repoURL":"third"}]}}`))
	sources := object.Spec.Sources
	if object.Name != "a" || object.Failure == "" || len(sources) != 3 || sources[0].RepoURL != "first" || sources[2].RepoURL != "third" {
		t.Errorf("got %+v", object)
	}
	if problem := fmt.Sprint(object.Problem); !strings.Contains(problem, "conditions") || !strings.Contains(problem, "generators") {
		t.Errorf("got %s", problem)
	}
}

func TestTheLargestObjectCostsLittleAndLosesNoRepository(t *testing.T) {
	fill := func(unit string) string { return strings.Repeat(unit, 1_500_000/len(unit)) }
	const git = `{"git":{"repoURL":"last"}}`
	for name, fields := range map[string]string{
		"empty sources":    `"spec":{"sources":[` + fill("{},") + `{"repoURL":"last"}]}`,
		"short sources":    `"spec":{"sources":[` + fill(`{"repoURL":"a"},`) + `{"repoURL":"last"}]}`,
		"empty generators": `"spec":{"generators":[` + fill("{},") + git + `]}`,
		"short generators": `"spec":{"generators":[` + fill(`{},{},{"git":{}},`) + git + `]}`,
		"elements":         `"spec":{"generators":[{"list":{"elements":[` + fill("{},0,") + `{}]}},` + git + `]}`,
		"nesting":          `"spec":{"generators":[` + strings.Repeat(`{"matrix":{"generators":[`, 3000) + fill("{},") + "{}" + strings.Repeat("]}}", 3000) + `,` + git + `]}`,
		"steps":            `"spec":{"generators":[` + git + `]},"status":{"applicationStatus":[` + fill("{},") + `{}]}`,
		"conditions":       `"spec":{"generators":[` + git + `]},"status":{"conditions":[` + fill("{},") + `{}]}`,
		"revisions":        `"spec":{"generators":[` + git + `]},"status":{"sync":{"revisions":[` + fill(`"",`) + `""]}}`,
		"words":            `"spec":{"generators":[` + git + `]},"status":{"sync":{"status":"` + fill("a") + `"}}`,
	} {
		data := []byte("{" + fields + "}")
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		object := argocd.Decode(argocd.Application, data)
		runtime.GC()
		runtime.ReadMemStats(&after)
		held, allocated := (int64(after.HeapAlloc)-int64(before.HeapAlloc))>>20, (after.TotalAlloc-before.TotalAlloc)>>20
		t.Logf("%s: %d MiB held, %d MiB allocated", name, held, allocated)
		if kept := len(fmt.Sprint(object.State)); held > 32 || kept > 1000 {
			t.Errorf("%s: holds %d MiB, and keeps %d bytes", name, held, kept)
		}
		sources, generators := object.Spec.Sources, object.Spec.Generators
		if len(sources) > 0 && sources[len(sources)-1].RepoURL != "last" || len(sources) == 0 && generators[len(generators)-1].Git.RepoURL != "last" {
			t.Errorf("%s: the last repository is lost", name)
		}
		runtime.KeepAlive(data)
	}
}
