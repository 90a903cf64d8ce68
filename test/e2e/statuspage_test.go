//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/refnudge/refnudge/test/harness"
)

func chromium(t *testing.T, args ...string) string {
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--disable-crash-reporter", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--hide-scrollbars",
		"--window-size=1280,800", "--user-data-dir=" + harness.TempDir(t),
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	return harness.Output(t, tool(t, "chromium", noCluster, append(flags, args...)...))
}

// With SCREENSHOTS naming a folder, it also takes the README's picture.
func TestTheStatusPageShowsWhatCameOfEachDelivery(t *testing.T) {
	t.Parallel()
	n := cluster.Namespace(t, "gitops")
	for _, name := range []string{"applicationsets.yaml", "applications.yaml"} {
		manifest, err := os.ReadFile(harness.InRepo("examples/argocd/" + name))
		harness.Check(t, err)
		n.Apply(string(manifest))
	}
	replica := refnudge.Serve(t, n.Kubeconfig(), "REFNUDGE_GITLAB_SECRET="+harness.Secret, "REFNUDGE_GENERIC_SECRET="+harness.Secret)
	awaitStatus := func(text string) {
		harness.Eventually(t, "the status has "+text, func() bool { return strings.Contains(harness.Get(t, replica.StatusURL+"/status.json").Body, text) })
	}

	replica.Deliver(harness.Push("deploy").SignedWith("wrong"))
	replica.Deliver(harness.GitHub("ping", "{}"))
	replica.Deliver(harness.GitHub("pull_request", `{"action":"opened","repository":{"html_url":"https://github.com/acme/storefront"}}`))
	replica.Deliver(harness.Push("deploy"))
	time.Sleep(300 * time.Millisecond)
	n.Unannotate(harness.SetKind, "services", harness.SetRefresh)
	n.Patch(harness.AppKind, "ingress", `{"metadata":{"annotations":{"`+harness.Refresh+`":null}},`+
		`"status":{"conditions":[{"type":"ComparisonError","message":"platform/ingress: app path does not exist"}]}}`)
	awaitStatus(`"result":"failed"`)
	finishSequence(t, n, "services")
	n.Unannotate(harness.SetKind, "services", harness.SetRefresh)
	harness.Eventually(t, "both outcomes are counted", func() bool { return replica.Metric("refnudge_refresh_outcomes_total") == 2 })
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		chromium(t, "--screenshot="+filepath.Join(dir, "status-light.png"), replica.StatusURL)
		chromium(t, "--screenshot="+filepath.Join(dir, "status-dark.png"), "--blink-settings=preferredColorScheme=0", replica.StatusURL)
	}

	n.Patch(harness.SetKind, "previews", `{"status":{"conditions":[{"type":"ErrorOccurred","status":"True","reason":"r","message":"<b>rate limited</b>"}]}}`)
	awaitStatus("rate limited")
	replica.Deliver(harness.PushTo(harness.RepoURL("deploy"), `"><script>document.title='run'</script><img src=x>`+"`"+strings.Repeat("long", 1000)))
	for range 100 {
		replica.Deliver(harness.Delivery{})
	}
	expectText(t, chromium(t, "--dump-dom", replica.StatusURL),
		">seen<", "ComparisonError: platform/ingress: app path does not exist", "ErrorOccurred: &lt;b&gt;rate limited", "<code>env/dev</code>",
		"secret set", "no secret", "unknown sender", "&lt;script&gt;", "!<script", "!<img", "!<title>run", "!"+harness.Secret)

	rebound, err := http.NewRequest(http.MethodGet, replica.StatusURL, nil)
	harness.Check(t, err)
	rebound.Host = "evil.example.com"
	reply, err := harness.Do(harness.NewClient(false), rebound)
	harness.Check(t, err)
	expect(t, reply, http.StatusMisdirectedRequest)
}
