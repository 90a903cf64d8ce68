//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/refnudge/refnudge/test/harness"
)

// What no example switches on.
const otherObjects = twoHooks + `
tls: {selfSigned: true}
autoscaling: {enabled: true}
networkPolicy: {enabled: true}
prometheusRule: {enabled: true}
serviceMonitor:
  enabled: true
  relabelings: [{targetLabel: cluster, replacement: eu}]
  metricRelabelings: [{action: drop, sourceLabels: [__name__], regex: go_.*}]
extraObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}]
`

// filesOf reads directories of the checkout.
func filesOf(t *testing.T, dirs ...string) harness.Files {
	files, checkout := harness.Files{}, os.DirFS(harness.InRepo("."))
	for _, dir := range dirs {
		harness.Check(t, fs.WalkDir(checkout, dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(checkout, path)
			files[path] = string(content)
			return err
		}))
	}
	return files
}

func journalOf(t *testing.T, n *harness.Namespace) *corev1.ConfigMap {
	journal := &corev1.ConfigMap{}
	harness.Check(t, n.Client.Get(context.Background(), client.ObjectKey{Namespace: n.Name, Name: "refnudge-journal"}, journal))
	return journal
}

// awaitSynced waits for a fresh comparison of each Application, after a successful sync of the revision.
func awaitSynced(t *testing.T, argo *harness.Namespace, revision string) {
	t.Helper()
	names := argo.Annotated(harness.AppKind, "")
	for _, name := range names {
		argo.Patch(harness.AppKind, name, `{"metadata":{"annotations":{"`+harness.Refresh+`":"normal"}}}`)
	}
	for _, name := range names {
		var app *unstructured.Unstructured
		status := func(path ...string) string {
			value, _, _ := unstructured.NestedString(app.Object, append([]string{"status"}, path...)...)
			return value
		}
		if !harness.Within(time.Minute, func() bool {
			app = argo.Get(harness.AppKind, name)
			return app.GetAnnotations()[harness.Refresh] == "" && status("sync", "status") == "Synced" &&
				status("operationState", "phase") == "Succeeded" && status("operationState", "syncResult", "revision") == revision
		}) {
			t.Fatalf("%s is not Synced: %v", name, app.Object["status"])
		}
	}
}

func TestEveryExampleStaysSyncedUnderArgoCD(t *testing.T) {
	// For the repo-server.
	t.Setenv("PATH", filepath.Dir(harness.Tool(t, "helm"))+":"+os.Getenv("PATH"))
	argo := namespaceAlone(t)
	argo.StartArgoCD(harness.StackOptions{})
	files := filesOf(t, "charts/refnudge", "examples/values")
	files["examples/values/other-objects.yaml"] = otherObjects
	repository := harness.ServeRepository(t, "chart", files)

	releases := map[string]*harness.Namespace{}
	for path := range files {
		example, isExample := strings.CutPrefix(strings.TrimSuffix(path, ".yaml"), "examples/values/")
		if !isExample {
			continue
		}
		for side, options := range map[string]string{"client": "[]", "server": "[ServerSideApply=true]"} {
			name := example + "-" + side
			releases[name] = namespaceAlone(t, harness.GitSet("deploy"), secretWith("argocd-secret", "webhook.github.secret: "+harness.Secret))
			argo.Apply(fmt.Sprintf(`
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: %s}
  source: {repoURL: %q, targetRevision: HEAD, path: charts/refnudge, helm: {releaseName: refnudge, valueFiles: [/%s]}}
  syncPolicy: {automated: {selfHeal: true, prune: true}, syncOptions: %s}
`, name, releases[name].Name, repository.URL, path, options))
		}
	}
	awaitSynced(t, argo, repository.Head())

	// No controller serves these namespaces, so each push stays unfinished.
	entries := map[string]map[string]string{}
	for name, n := range releases {
		replica := runPod(t, n, &read(t, n, &appsv1.Deployment{}).Spec.Template.Spec)
		expect(t, replica.Deliver(harness.Push("deploy")), http.StatusOK, `"matched":1`)
		harness.Eventually(t, "the push is in the journal", func() bool { return len(journalOf(t, n).Data) > 0 })
		replica.Kill()
		entries[name] = journalOf(t, n).Data
	}
	awaitSynced(t, argo, repository.Head())

	// A new label makes the sync write to the journal's ConfigMap.
	const values = "charts/refnudge/values.yaml"
	repository.Commit(harness.Files{values: strings.Replace(files[values], "commonLabels: {}", "commonLabels: {sync: second}", 1)})
	awaitSynced(t, argo, repository.Head())
	for name, n := range releases {
		if journal := journalOf(t, n); journal.Labels["sync"] != "second" || !maps.Equal(journal.Data, entries[name]) {
			t.Errorf("%s: the journal had %v, and is now %v", name, entries[name], journal)
		}
	}
}
