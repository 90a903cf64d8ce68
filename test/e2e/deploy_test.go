//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/refnudge/refnudge/test/harness"
)

const noCluster = "KUBECONFIG=" + os.DevNull

func TestGeneratedFilesAreCurrent(t *testing.T) {
	t.Parallel()
	fresh, path := t.TempDir(), "PATH="+filepath.Dir(harness.Tool(t, "helm"))+":"+os.Getenv("PATH")
	harness.Output(t, harness.Command([]string{path}, harness.InRepo("deploy/generate.sh"), fresh))
	for _, file := range []string{
		"deploy/kustomize/base/refnudge.yaml", "deploy/kustomize/alb/ingress.yaml",
		"deploy/argocd-health/argocd-cm.yaml", "deploy/argocd-health/values.yaml", "charts/refnudge/alerts.yaml",
	} {
		want, err := os.ReadFile(filepath.Join(fresh, file))
		harness.Check(t, err)
		got, _ := os.ReadFile(harness.InRepo(file))
		if diff := cmp.Diff(string(got), string(want)); diff != "" {
			t.Errorf("%s is stale; run make generate:\n%s", file, diff)
		}
	}
}

func TestTheALBOverlayIsTheChartWithTheALBValues(t *testing.T) {
	t.Parallel()
	specs := func(manifests string) map[string]*unstructured.Unstructured {
		byName := map[string]*unstructured.Unstructured{}
		for _, object := range harness.Parse(t, manifests) {
			object.SetLabels(nil)
			unstructured.RemoveNestedField(object.Object, "spec", "template", "metadata")
			byName[object.GetKind()+"/"+object.GetName()] = object
		}
		return byName
	}
	overlay := specs(harness.Output(t, tool(t, "kubectl", noCluster, "kustomize", "deploy/kustomize/alb")))
	if diff := cmp.Diff(overlay, specs(template(t, "", "-f", "examples/values/alb.yaml", "--kube-version", "1.30.0").Stdout)); diff != "" || overlay["Ingress/refnudge"] == nil {
		t.Errorf("they differ:\n%s", diff)
	}
}

// Argo CD syncs with the same two kinds of apply.
func TestApplyingTheOverlayAgainKeepsTheJournal(t *testing.T) {
	t.Parallel()
	kubeconfig := cluster.Namespace(t, "argocd").Kubeconfig()
	kubectl := func(args ...string) string { return harness.Output(t, tool(t, "kubectl", kubeconfig, args...)) }
	kubectl("apply", "-k", "deploy/kustomize/alb")
	kubectl("patch", "configmap/refnudge-journal", "--type=merge", "-p", `{"data":{"entry":"unfinished"}}`)
	for _, flags := range [][]string{nil, {"--server-side", "--force-conflicts"}} {
		kubectl(append([]string{"apply", "-k", "deploy/kustomize/alb"}, flags...)...)
		expectText(t, kubectl("get", "configmap/refnudge-journal", "-o", "yaml"), "entry: unfinished")
	}
}

func TestLintersPassTheAlertsTheChartAndTheWorkflows(t *testing.T) {
	t.Parallel()
	harness.Output(t, tool(t, "promtool", noCluster, "test", "rules", "deploy/monitoring/alerts_test.yaml"))
	harness.Output(t, tool(t, "helm", noCluster, "lint", "--strict", "charts/refnudge"))
	harness.Output(t, tool(t, "actionlint", noCluster, ".github/workflows/ci.yaml", ".github/workflows/release.yaml"))
}
