//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/refnudge/refnudge/test/harness"
)

func chartApp(name, repoURL, version string) string {
	return harness.App(name, "", fmt.Sprintf("source: {repoURL: %q, chart: web, targetRevision: %q}", repoURL, version))
}

func helmIn(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := harness.Command([]string{"HOME=" + dir}, harness.Tool(t, "helm"), args...)
	cmd.Dir = dir
	harness.Output(t, cmd)
}

// packageChart returns the file of a chart called web.
func packageChart(t *testing.T, version string) string {
	dir := t.TempDir()
	harness.WriteFile(t, dir, "web/Chart.yaml", "apiVersion: v2\nname: web\nversion: "+version)
	helmIn(t, dir, "package", "web")
	return filepath.Join(dir, "web-"+version+".tgz")
}

func TestAHelmPushToARealDistributionRegistryRefreshes(t *testing.T) {
	n, addr, dir := namespace(t), harness.FreeAddr(t), t.TempDir()
	n.Apply(chartApp("range", addr+"/charts", "1.x"), chartApp("older", addr+"/charts", "0.9.0"), chartApp("public", "registry.example.com/charts", "1.2.0+7"))
	replica := refnudge.Serve(t, n.Kubeconfig(), "REFNUDGE_REGISTRY_SECRET="+harness.Secret)
	config := harness.WriteFile(t, dir, "config.yml", fmt.Sprintf(`
version: 0.1
storage: {filesystem: {rootdirectory: %q}}
http: {addr: %q}
notifications:
  endpoints:
    - {name: header, url: "%[3]s", timeout: 5s, headers: {Authorization: ["Bearer %[4]s"]}}
    - {name: query, url: "%[3]s?token=%[4]s&registry=registry.example.com", timeout: 5s}
`, dir, addr, replica.URL+"/api/webhook", harness.Secret))
	harness.Start(t, exec.Command(harness.Tool(t, "docker-registry"), "serve", config))
	harness.AwaitListener(t, addr)

	helmIn(t, dir, "push", "--plain-http", packageChart(t, "1.2.0+7"), "oci://"+addr+"/charts")
	awaitRefresh(t, n, "range")
	awaitRefresh(t, n, "public")
	expectRefreshed(t, n, harness.AppKind, "public", "range")
	expectText(t, replica.Log(), "distribution", "!rejected", "!"+harness.Secret)
}

func TestChartsPushedToARealGiteaRefresh(t *testing.T) {
	n, addr := namespace(t), startGitea(t)
	// Gitea reports this version in lower case for OCI.
	const version = "1.2.0-RC1"
	n.Apply(chartApp("oci", addr+"/acme/charts", version), chartApp("older", addr+"/acme/charts", "0.9.0"),
		chartApp("classic", "http://"+addr+"/api/packages/acme/helm", version))
	replica := refnudge.Serve(t, n.Kubeconfig(), "REFNUDGE_GOGS_SECRET="+harness.Secret)
	postToGitea(t, addr, "/api/v1/user/hooks", giteaHook(replica, "json", `"package"`))

	chart := packageChart(t, version)
	helmIn(t, t.TempDir(), "push", "--plain-http", "--username", "acme", "--password", "a-test-password", chart, "oci://"+addr+"/acme/charts")
	awaitRefresh(t, n, "oci")
	expectRefreshed(t, n, harness.AppKind, "oci")

	archive, err := os.ReadFile(chart)
	harness.Check(t, err)
	postToGitea(t, addr, "/api/packages/acme/helm/api/charts", string(archive))
	awaitRefresh(t, n, "classic")
	expectRefreshed(t, n, harness.AppKind, "classic", "oci")
	expectText(t, replica.Log(), "!rejected")
}
