//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/test/harness"
)

// forwardingTo returns the settings of a refnudge that forwards to one target, and is one.
func forwardingTo(t *testing.T, name, addr string) []string {
	dir := t.TempDir()
	harness.WriteFile(t, dir, "secrets/forward/"+name, harness.Secret)
	file := harness.WriteFile(t, dir, "config.yaml", fmt.Sprintf(`forward: [{name: %s, url: "http://%s/api/webhook"}]`, name, addr))
	return []string{"REFNUDGE_CONFIG_FILE=" + file, "REFNUDGE_SECRETS_DIR=" + dir + "/secrets", "REFNUDGE_GENERIC_SECRET=" + harness.Secret}
}

func TestDeliveriesReachAnotherClusterWhateverDies(t *testing.T) {
	const ownJournal, commit = "{apiVersion: v1, kind: ConfigMap, metadata: {name: refnudge-journal}}", "c0ffee0c0ffee0c0ffee0c0ffee0c0ffee0c0ffe"
	here := namespace(t, ownJournal)
	there := harness.StartCluster(t, harness.ArgoCRDs()...).Namespace(t, "eu")
	there.Apply(ownJournal, harness.GitSet("pushed"), harness.GitSet("missed"), gitApp("awaited"),
		harness.Set("previews", "{pullRequest: {github: {owner: acme, repo: shop}}}"))

	// Each forwards to the other.
	hubAddr, euAddr := harness.FreeAddr(t), harness.FreeAddr(t)
	hubSettings := append(forwardingTo(t, "eu", euAddr), here.Kubeconfig())
	euSettings := append(forwardingTo(t, "hub", hubAddr), there.Kubeconfig(), "REFNUDGE_LISTEN_ADDR="+euAddr)
	survivor := refnudge.Serve(t, append([]string{"REFNUDGE_LISTEN_ADDR=" + hubAddr}, hubSettings...)...)
	hub, eu := refnudge.Serve(t, hubSettings...), refnudge.Serve(t, euSettings...)

	reply := hub.Deliver(harness.Push("pushed"))
	expect(t, reply, http.StatusOK, `"outcome":"forwarded"`, `"name":"eu"`)
	var said struct{ ID string }
	harness.Check(t, json.Unmarshal([]byte(reply.Body), &said))
	eu.AwaitLog(`"id":"` + said.ID + `","sender":"github"`)
	awaitAnnotation(t, there, harness.SetKind, "pushed", harness.SetRefresh, "true")
	survivor.AwaitLog(said.ID)

	expect(t, hub.Deliver(harness.GitHub("pull_request",
		`{"action":"opened","number":7,"pull_request":{"number":7},"repository":{"html_url":"https://github.com/acme/shop","full_name":"acme/shop"}}`)), http.StatusOK)
	eu.AwaitLog(`"pullRequest":7,"action":"opened"`)
	awaitAnnotation(t, there, harness.SetKind, "previews", harness.SetRefresh, "true")
	if got := strings.Count(eu.Log(), `"msg":"delivery","id":"`+said.ID); got != 1 {
		t.Errorf("the loop brought the push to the target %d times", got)
	}

	wait := func(code int, timeout string) string {
		return run(t, code, []string{waitSecret}, "send", survivor.URL+"/api/webhook", "--repo", harness.RepoURL("awaited"),
			"--ref", "main", "--default-branch", "main", "--commit", commit, "--wait=seen", "--timeout="+timeout)
	}
	eu.Kill()
	expect(t, hub.Deliver(harness.Push("missed")), http.StatusOK, `"result":"queued"`)
	hub.Kill()
	expectText(t, wait(2, "2s"), "CLUSTER", "it has not taken the delivery")
	refnudge.Serve(t, euSettings...)

	there.Patch(harness.AppKind, "awaited", `{"status":{"sync":{"status":"Synced","revision":"`+commit+`"},"health":{"status":"Healthy"}}}`)
	expectText(t, wait(0, "40s"), "eu: Application eu/awaited", "1 reached")
	awaitAnnotation(t, there, harness.SetKind, "missed", harness.SetRefresh, "true")
	expectText(t, survivor.Log(), "taking over", "!"+harness.Secret)
}
