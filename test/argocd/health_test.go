//go:build argocd

package argocd

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/refnudge/refnudge/test/harness"
)

func TestTheRealArgoCDAgreesWithTheHealthTable(t *testing.T) {
	argo := harness.FindArgoCD(t)
	var cases []struct {
		Name, Health string
		Object       unstructured.Unstructured
	}
	table, err := os.ReadFile(harness.InRepo("internal/exposure/testdata/health.yaml"))
	harness.Check(t, err)
	harness.Check(t, yaml.Unmarshal(table, &cases))

	versions := map[string]string{"Service": "v1", "Route": "route.openshift.io/v1", "Application": "argoproj.io/v1alpha1"}
	for _, c := range cases {
		c.Object.SetAPIVersion(versions[c.Object.GetKind()])
		object, err := json.Marshal(c.Object.Object)
		harness.Check(t, err)
		said := harness.Output(t, argo.Command("argocd", nil, "admin", "settings", "resource-overrides", "health",
			harness.WriteFile(t, t.TempDir(), "object.yaml", string(object)), "--argocd-cm-path", harness.InRepo("deploy/argocd-health/argocd-cm.yaml")))
		if !strings.Contains(said, "STATUS: "+c.Health) {
			t.Errorf("%s: got %s, want %s", c.Name, said, c.Health)
		}
	}
	t.Logf("%d cases", len(cases))
}
