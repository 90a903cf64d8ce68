//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/test/harness"
)

func run(t *testing.T, code int, env []string, args ...string) string {
	t.Helper()
	result := harness.Run(t, refnudge.Command(env, args...))
	if result.Code != code {
		t.Errorf("%q: exit code %d, want %d\n%s%s", args, result.Code, code, result.Stdout, result.Stderr)
	}
	return result.Stdout + result.Stderr
}

func TestStatusFollowsTheIngressFromPendingToAvailable(t *testing.T) {
	n := namespace(t, "{apiVersion: v1, kind: Service, metadata: {name: hook, labels: {app.kubernetes.io/name: refnudge}}, spec: {ports: [{port: 7000}]}}")
	env := []string{n.Kubeconfig()}
	expectText(t, run(t, 2, env, "status", "-o", "json"), `"url": ""`, "nothing exposes")

	n.Apply(`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: hook}, spec: {tls: [{hosts: [hook.example.com]}], rules: [{host: hook.example.com,
  http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: hook, port: {number: 7000}}}}]}}]}}`)
	expectText(t, run(t, 2, env, "status", "--wait", "--timeout", "1s"), "Pending")

	waiting := harness.Start(t, refnudge.Command(env, "status", "--wait", "-o", "json"))
	harness.Output(t, tool(t, "kubectl", env[0], "patch", "ingress/hook", "--subresource=status", "--type=merge",
		"-p", `{"status":{"loadBalancer":{"ingress":[{"hostname":"lb.example.com"}]}}}`))
	if code := waiting.Wait(); code != 0 {
		t.Errorf("exit code %d", code)
	}
	expectText(t, waiting.Log(), `"phase": "Available"`, `"url": "https://hook.example.com/api/webhook"`)

	n.Apply(`{apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: hook}, spec: {to: {name: hook}},
  status: {ingress: [{host: r.example.com, conditions: [{type: Admitted, status: "False", message: "taken\e[2J"}]}]}}`)
	expectText(t, run(t, 3, env, "status"), "Degraded", `taken\x1b[2J`, "!\x1b")
}

func TestExplainReadsTheClusterAndWritesNothing(t *testing.T) {
	n := namespace(t, append(harness.Many(60, func(i int) string {
		return harness.App(fmt.Sprint("dev-", i), "", harness.Source(harness.RepoURL("deploy"), "dev", "."))
	}), harness.GitSet("deploy"), harness.GitSet("other"))...)
	env := []string{n.Kubeconfig()}
	for _, subject := range [][]string{
		{"--repo", "git@github.com:acme/deploy.git", "--ref", "main"},
		{"--payload", harness.InRepo("examples/github-push.json")},
	} {
		said := run(t, 0, env, append([]string{"explain"}, subject...)...)
		expectText(t, said, "Would refresh: 1. Near misses: 60.", "/dev-9 ", "it follows `dev`", "!/other")

		dump := harness.WriteFile(t, t.TempDir(), "all.yaml", harness.Output(t, tool(t, "kubectl", env[0], "get", "applications,applicationsets,configmaps", "-o", "yaml")))
		if fromFile := run(t, 0, []string{"REFNUDGE_NAMESPACES=" + n.Name}, append([]string{"explain", "--manifests", dump}, subject...)...); fromFile != said {
			t.Errorf("from kubectl's List:\n%s", fromFile)
		}
	}
	expectRefreshed(t, n, harness.SetKind)
	expectText(t, run(t, 1, env, "explain", "--repo", "deploy", "--ref", "main"), "--repo is not")
	expectText(t, run(t, 1, env, "explain", "-n", "absent", "--repo", harness.RepoURL("deploy"), "--ref", "main"), "no Application or ApplicationSet in the namespace absent")
	_, file, _ := strings.Cut(env[0], "=")
	expectText(t, run(t, 0, nil, "explain", "--kubeconfig", file, "--app", n.Name+"/deploy"), "git generator", "github.com/acme/deploy")
	expectText(t, run(t, 2, env, "status", "-n", "absent"), "check the namespace")
}

func TestExplainNamesDuplicatesAndFilesThatDoNotParseAndGoesOn(t *testing.T) {
	t.Parallel()
	twice := t.TempDir()
	for name, content := range map[string]string{"a.yaml": harness.GitSet("deploy"), "b.yaml": harness.GitSet("deploy"), "chart/templates/app.yaml": "{{- if .Values.on }}\nkind: A\n"} {
		harness.WriteFile(t, twice, name, content)
	}
	result := harness.Run(t, refnudge.Command(nil, "explain", "--manifests", twice, "--repo", harness.RepoURL("deploy"), "--ref", "main"))
	expectText(t, result.Stdout, "Would refresh: 1.")
	expectText(t, result.Stderr, "twice", "ApplicationSet deploy", "a.yaml", "b.yaml", "templates/app.yaml")
}

func TestSendSignsWithWhicheverSecretItHas(t *testing.T) {
	n := namespace(t, harness.GitSet("github"), harness.GitSet("generic"))
	replica := refnudge.Serve(t, n.Kubeconfig(), "REFNUDGE_GENERIC_SECRET=token", "REFNUDGE_TLS_SELF_SIGNED=true")
	send := func(code int, secret, repository string, flags ...string) string {
		return run(t, code, []string{secret}, append([]string{"send", replica.URL + "/api/webhook", "--repo", harness.RepoURL(repository), "--ref", "main"}, flags...)...)
	}
	expectText(t, send(1, "REFNUDGE_GENERIC_SECRET=token", "generic"), "certificate")
	expectText(t, send(1, "REFNUDGE_GENERIC_SECRET=wrong", "generic", "--insecure"), "401", "not_verified")
	expectText(t, send(1, "REFNUDGE_GENERIC_SECRET=", "generic", "--insecure"), "set REFNUDGE_GENERIC_SECRET")
	expectRefreshed(t, n, harness.SetKind)
	expectText(t, send(0, "REFNUDGE_GENERIC_SECRET=token", "generic", "--insecure"), `"sender": "generic"`)
	expectText(t, send(0, "REFNUDGE_GITHUB_SECRET="+harness.Secret, "github", "--insecure"), `"sender": "github"`)
	expectRefreshed(t, n, harness.SetKind, "generic", "github")
}

func TestSendsErrorsShowNoToken(t *testing.T) {
	t.Parallel()
	for _, target := range []string{"hook.example.com", "http://" + harness.FreeAddr(t)} {
		said := run(t, 1, []string{"REFNUDGE_GENERIC_SECRET=s"}, "send", target+"/api/webhook?token=hunter2", "--repo", harness.RepoURL("deploy"), "--ref", "main")
		expectText(t, said, "/api/webhook", "!hunter2")
	}
}
