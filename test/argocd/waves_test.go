//go:build argocd

package argocd

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/refnudge/refnudge/test/harness"
)

const (
	// keepRetrying is the setting that docs/monitoring.md gives.
	keepRetrying = "{limit: -1, refresh: true, backoff: {maxDuration: 30s}}"
	childFile    = "apps/child/configmap.yaml"
	unrenderable = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: [\n"
)

func installHealthChecks(t harness.T) {
	file, err := os.ReadFile(harness.InRepo("deploy/argocd-health/argocd-cm.yaml"))
	harness.Check(t, err)
	patch, err := yaml.YAMLToJSON(file)
	harness.Check(t, err)
	settings := &corev1.ConfigMap{}
	settings.Namespace, settings.Name = argocd.Name, "argocd-cm"
	harness.Check(t, argocd.Client.Patch(context.Background(), settings, client.RawPatch(types.MergePatchType, patch)))
}

// family is an app of apps: a child Application in wave 0, and a ConfigMap in wave 1.
// The stage's repository is the child's, so that fixing it is no new revision of the parent.
type family struct {
	*stage
	parentRepository *harness.Repository
	replica          *harness.Replica
	apps, configMaps *harness.Watch
}

func newFamily(t *testing.T, childFiles harness.Files) *family {
	t.Parallel()
	s := newStage(t, childFiles)
	next := "{apiVersion: v1, kind: ConfigMap, metadata: {name: next-wave, annotations: {argocd.argoproj.io/sync-wave: '1'}}}"
	return &family{
		stage: s, replica: s.serve(), apps: s.WatchApps(), configMaps: s.WatchConfigMaps(),
		parentRepository: harness.ServeRepository(t, "parent", harness.Files{"waves/next.yaml": "---\n" + next}),
	}
}

func (f *family) app(name, project, source, syncPolicy string) string {
	return fmt.Sprintf(`
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s}
spec: {project: %s, destination: {server: "https://kubernetes.default.svc", namespace: %s}, %s, syncPolicy: {%s}}
`, name, project, f.Name, source, syncPolicy)
}

func (f *family) commitChild(project, syncPolicy string) harness.Delivery {
	return f.parentRepository.Commit(harness.Files{
		"waves/child.yaml": f.app("child", project, harness.Source(f.repository.URL, "HEAD", "apps/child"), syncPolicy),
	})
}

func (f *family) createParent(retry string) {
	f.Apply(f.app("parent", "default", harness.Source(f.parentRepository.URL, "HEAD", "waves"), "automated: {selfHeal: true}, retry: "+retry))
}

func (f *family) fixManifests() {
	f.deliver(f.replica, f.repository.Commit(harness.Manifest("apps", "child", "0")))
}

// awaitHeld waits for the parent's sync to say something, and then expects no next wave.
func (f *family) awaitHeld(phase, says string) {
	f.t.Helper()
	f.await("the parent's sync is "+phase+" and says "+says, func() bool {
		operation := f.apps.Get("parent").Status.OperationState
		return operation.Phase == phase && strings.Contains(operation.Message, says)
	})
	f.t.Logf("the parent's sync: %+v", f.apps.Get("parent").Status.OperationState)
	if f.configMaps.Has("next-wave") {
		f.t.Fatal("the next wave was applied")
	}
}

func (f *family) awaitNextWave() {
	f.t.Helper()
	f.await("the next wave is applied", func() bool {
		return f.configMaps.Has("next-wave") && f.apps.Get("parent").Status.OperationState.Phase == "Succeeded"
	})
}

func (f *family) await(what string, condition func() bool) {
	f.t.Helper()
	if !harness.Within(90*time.Second, condition) {
		f.t.Fatalf("gave up waiting until %s\nparent: %+v\nchild: %+v", what, f.apps.Get("parent").Status, f.apps.Get("child").Status)
	}
}

func TestAWaveStaysUnappliedOnceTheParentsRetriesAreSpent(t *testing.T) {
	f := newFamily(t, harness.Files{childFile: unrenderable})
	f.commitChild("default", "automated: {}")
	f.createParent("{limit: 1, backoff: {duration: 1s}}")
	f.awaitHeld("Failed", "retried 1 times")

	f.fixManifests()
	f.await("the child is deployed", func() bool { return f.configMaps.Has("child") && f.apps.Get("child").Status.Health.Status == "Healthy" })
	f.Patch(harness.AppKind, "parent", fmt.Sprintf(`{"metadata":{"annotations":{%q:"normal"}}}`, harness.Refresh))
	f.await("the parent has declined to sync again", func() bool {
		parent := f.Get(harness.AppKind, "parent")
		return parent.GetAnnotations()[harness.Refresh] == "" && strings.Contains(fmt.Sprint(parent.Object["status"]), "SyncError")
	})
	f.awaitHeld("Failed", "retried 1 times")

	f.deliver(f.replica, f.parentRepository.Commit(harness.Files{"waves/README": "a new revision"}))
	f.awaitNextWave()
}

func TestAWaveResumesWhenAChildRendersAgain(t *testing.T) {
	f := newFamily(t, harness.Files{childFile: unrenderable})
	f.commitChild("default", "automated: {}")
	f.createParent(keepRetrying)
	f.awaitHeld("Running", "Retrying attempt")
	f.fixManifests()
	f.awaitNextWave()
}

func TestAWaveResumesWhenAChildsSpecIsFixed(t *testing.T) {
	f := newFamily(t, harness.Manifest("apps", "child", "0"))
	f.commitChild("missing", "automated: {}")
	f.createParent(keepRetrying)
	f.awaitHeld("Running", "Retrying attempt")
	f.deliver(f.replica, f.commitChild("default", "automated: {}"))
	if !retriesTakeTheNewestCommit(t) {
		f.await("the parent has seen the fix", func() bool { return f.apps.Get("parent").At(f.parentRepository.Head()) })
		f.awaitHeld("Running", "Retrying attempt #2")
		// This is what argocd app terminate-op writes.
		f.Patch(harness.AppKind, "parent", `{"status":{"operationState":{"phase":"Terminating"}}}`)
	}
	f.awaitNextWave()
}

func retriesTakeTheNewestCommit(t *testing.T) bool {
	said := harness.Output(t, harness.FindArgoCD(t).Command("argocd", nil, "version", "--client", "--short"))
	return version.MustParseGeneric(strings.Fields(said)[1]).AtLeast(version.MajorMinor(3, 2))
}

func TestAWaveWaitsForAChildThatIsSyncedByHand(t *testing.T) {
	// In 3.1 a missing ConfigMap leaves its Application Healthy, since that kind has no health check.
	f := newFamily(t, harness.Files{"apps/child/service.yaml": "apiVersion: v1\nkind: Service\nmetadata: {name: child}\nspec: {ports: [{port: 80}]}\n"})
	f.commitChild("default", "")
	f.createParent(keepRetrying)
	f.await("the child is Missing", func() bool { return f.apps.Get("child").Status.Health.Status == "Missing" })
	f.await("the parent is at rest", harness.Unchanged(5*time.Second, func() string { return f.apps.Get("parent").Metadata.ResourceVersion }))
	f.awaitHeld("Running", "waiting for healthy state")
	f.Patch(harness.AppKind, "child", `{"operation":{"sync":{}}}`)
	f.awaitNextWave()
}
