//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/refnudge/refnudge/test/harness"
)

func TestCopiesOfALargePushKeepNoOtherOut(t *testing.T) {
	n := namespaceAlone(t, append(monorepo(10_000), harness.GitSet("deploy"))...)
	binary := harness.Build(t)
	request, err := harness.Push("mono").Request("http://hook/api/webhook")
	harness.Check(t, err)
	var captured strings.Builder
	harness.Check(t, request.Write(&captured))
	for _, scale := range harness.Sizes(t, "FLOOD_SCALES", "1") {
		for _, port := range []string{"http", "https"} {
			t.Run(fmt.Sprintf("%s/%dx", port, scale), func(t *testing.T) {
				replica := binary.Serve(t, n.Kubeconfig(), chartMemoryLimit, fmt.Sprint("REFNUDGE_TLS_SELF_SIGNED=", port == "https"))
				var slowest time.Duration
				flood(t, replica.URL, 800*scale, captured.String(), func() { slowest = max(slowest, timeAnotherPush(t, replica)) })
				replica.AwaitLog(`"matched":10000`)
				t.Logf("slowest push: %v", slowest)
				expectLittleMemory(t, replica)
			})
		}
	}
}

func TestAnAdmissionWebhookThatHangsKeepsNoHealthySetWaiting(t *testing.T) {
	n := namespace(t, append(harness.Many(48, func(i int) string {
		return harness.Set(fmt.Sprint("sick-", i), harness.GitGenerator(harness.RepoURL("sick"), "HEAD"))
	}), harness.GitSet("deploy"))...)
	// The handshake is never answered, as by a pod that is frozen.
	frozen, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Check(t, err)
	t.Cleanup(func() { _ = frozen.Close() })
	n.Apply(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: %s}, webhooks: [{
  name: frozen.example.com, sideEffects: None, admissionReviewVersions: [v1], timeoutSeconds: 10, clientConfig: {url: "https://%s"},
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}, matchConditions: [{name: sick, expression: "object.metadata.name.startsWith('sick')"}],
  rules: [{apiGroups: [argoproj.io], apiVersions: ["*"], operations: [UPDATE], resources: [applicationsets]}]}]}`, n.Name, frozen.Addr()))
	harness.Eventually(t, "the webhook is in force", func() bool {
		return harness.Run(t, tool(t, "kubectl", n.Kubeconfig(), "annotate", "--dry-run=server", "--request-timeout=2s", "applicationset/sick-0", "a=b")).Code != 0
	})

	replica := refnudge.Serve(t, n.Kubeconfig())
	deliverUntil200(t, replica, harness.Push("sick"))
	deliverUntil200(t, replica, harness.Push("deploy"))
	awaitAnnotation(t, n, harness.SetKind, "deploy", harness.SetRefresh, "true")
	expectRefreshed(t, n, harness.SetKind, "deploy")
	replica.AwaitLog("cannot write a refresh")
}

func TestAStatusThatKeepsChangingCausesNoConflict(t *testing.T) {
	n := namespace(t, gitApp("busy"))
	replica := refnudge.Serve(t, n.Kubeconfig())
	var changes sync.WaitGroup
	for i := range 4 {
		changes.Go(func() {
			for j := range 100 {
				n.Patch(harness.AppKind, "busy", fmt.Sprintf(`{"status":{"health":{"message":"%d %d"}}}`, i, j))
			}
		})
	}
	for range 5 {
		deliverUntil200(t, replica, harness.Push("busy"))
		awaitRefresh(t, n, "busy")
		n.Unannotate(harness.AppKind, "busy", harness.Refresh)
	}
	changes.Wait()
	if conflicts := replica.Metric(`refnudge_refreshes_total{kind="Application",result="conflict"}`); conflicts > 5 {
		t.Errorf("%v conflicts", conflicts)
	}
}
