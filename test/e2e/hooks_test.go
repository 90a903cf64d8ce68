//go:build e2e

package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/test/harness"
)

func TestANamedHookSpeaksOnlyForItsOwnRepositories(t *testing.T) {
	const ours, theirs = "https://github.com/a/deploy", "https://github.com/b/deploy"
	n, dir := namespace(t), t.TempDir()
	set := func(name, url string) string { return harness.Set(name, harness.GitGenerator(url, "HEAD")) }
	n.Apply(set("ours", ours), set("theirs", theirs), set("elsewhere", "https://gitlab.com/a/deploy"),
		harness.Set("wide", `{"plugin": {"configMapRef": {"name": "p"}}}`))
	configure := func(hooks string) { harness.WriteFile(t, dir, "config", "hooks: ["+hooks+"]") }
	const a, b = "{name: a, repos: [github.com/a/*]}", "{name: b, repos: [github.com/b/*]}"
	configure(a)
	harness.WriteFile(t, dir, "hooks/a/webhook.github.secret", "of-a")
	env := []string{"REFNUDGE_CONFIG_FILE=" + filepath.Join(dir, "config"), "REFNUDGE_SECRETS_DIR=" + dir}
	replica := refnudge.Serve(t, append(env, n.Kubeconfig(), "REFNUDGE_ALLOW_UNSIGNED=github")...)
	base := replica.URL + "/api/webhook/"
	post := func(hook, secret string, d harness.Delivery) harness.Reply {
		reply, err := d.SignedWith(secret).Post(harness.NewClient(false), base+hook)
		harness.Check(t, err)
		return reply
	}
	push := func(hook, secret, url string) harness.Reply { return post(hook, secret, harness.PushTo(url, "main")) }

	reply := push("a", "of-a", ours)
	expect(t, reply, http.StatusOK, `"hook":"a"`, `"matched":1`, `"nearMisses":0`, `"ours"`)
	if said := reply.String(); strings.Contains(said, "wide") || strings.Contains(said, "elsewhere") {
		t.Errorf("the reply names what is not the team's: %s", said)
	}
	harness.Eventually(t, "the plugin's set is refreshed too", func() bool {
		return n.Annotation("ApplicationSet", "wide", "argocd.argoproj.io/application-set-refresh") != ""
	})
	expect(t, push("a", "of-a", theirs), http.StatusForbidden, "out_of_scope")
	expect(t, push("a", harness.Secret, ours), http.StatusUnauthorized, "not_verified")
	expect(t, push("", "of-a", ours), http.StatusUnauthorized)
	expect(t, push("stranger", "of-a", ours), http.StatusNotFound)
	expect(t, post("a", "of-a", harness.GitHub("ping", "{}")), http.StatusOK)
	expect(t, harness.Get(t, base+"a"), http.StatusOK)
	expect(t, harness.Get(t, replica.MetricsURL+"/metrics"), http.StatusOK, `hook="a",outcome="out_of_scope"`, `hook="",outcome="not_found"`)
	expect(t, harness.Get(t, replica.StatusURL), http.StatusOK, "Named hooks", "a · github")
	harness.Output(t, refnudge.Command(env, "send", base+"a", "--repo", ours, "--ref", "main"))

	configure(a + "," + b)
	harness.Eventually(t, "a hook with no secret is closed", func() bool { return push("b", "of-b", theirs).Status == http.StatusUnauthorized })
	configure("{")
	harness.Eventually(t, "the bad file shows", func() bool { return replica.Metric("refnudge_config_healthy") == 0 })
	harness.WriteFile(t, dir, "hooks/b/webhook.github.secret", "of-b")
	harness.Eventually(t, "its secret is read", func() bool { return push("b", "of-b", theirs).Status == http.StatusOK })
	configure(b)
	harness.Eventually(t, "a removed hook is gone", func() bool { return push("a", "of-a", ours).Status == http.StatusNotFound })
}
