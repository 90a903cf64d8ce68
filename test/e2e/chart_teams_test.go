//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/refnudge/refnudge/test/harness"
)

const (
	twoHooks = `
hooks:
  - {name: team-a, repos: [github.com/acme/a*], secretName: team-a}
  - {name: team-b, repos: [github.com/acme/b*], secretName: missing}
`
	twoTargets = `
forward:
  - {name: eu, url: "https://eu.example.com/api/webhook", secretName: eu}
  - {name: us, url: "https://us.example.com/api/webhook", repos: [github.com/acme/*], secretName: absent}
`
)

func secretWith(name, data string) string {
	return "{apiVersion: v1, kind: Secret, metadata: {name: " + name + "}, stringData: {" + data + "}}"
}

func TestAnEntrysSecretReachesOnlyItsOwnFiles(t *testing.T) {
	n := namespace(t,
		secretWith("team-a", "webhook.github.secret: a, config.yaml: stray, repos: stray, ca.crt: stray"),
		secretWith("eu", "webhook.generic.secret: e, ca.crt: pem, webhook.github.secret: stray"))
	if diff := cmp.Diff(map[string]string{
		"/etc/refnudge/secrets/hooks/team-a/webhook.github.secret": "a",
		"/etc/refnudge/secrets/forward/eu":                         "e",
		"/etc/refnudge/secrets/forward/eu.ca.crt":                  "pem",
		"/etc/refnudge/config/config.yaml": `forward:
- name: eu
  url: https://eu.example.com/api/webhook
- name: us
  repos:
  - github.com/acme/*
  url: https://us.example.com/api/webhook
hooks:
- name: team-a
  repos:
  - github.com/acme/a*
- name: team-b
  repos:
  - github.com/acme/b*
`,
	}, podFiles(t, n, install(t, n, valuesFile(t, twoHooks+twoTargets)))); diff != "" {
		t.Error(diff)
	}
	if got := read(t, n, &corev1.Service{}).Annotations["refnudge/hooks"]; got != "team-a,team-b" {
		t.Errorf("the Service names the hooks %q", got)
	}
}

func TestNewPatternsAndURLsRestartNoPod(t *testing.T) {
	n := namespace(t)
	pod := install(t, n, valuesFile(t, twoHooks+twoTargets))
	before := read(t, n, &appsv1.Deployment{}).Spec.Template
	changed := strings.NewReplacer("acme", "other", "eu.example", "west.example").Replace(twoHooks + twoTargets)
	harness.Output(t, tool(t, "helm", n.Kubeconfig(), "upgrade", "refnudge", "charts/refnudge", "-f", valuesFile(t, changed)))
	if diff := cmp.Diff(before, read(t, n, &appsv1.Deployment{}).Spec.Template); diff != "" {
		t.Error(diff)
	}
	expectText(t, podFiles(t, n, pod)["/etc/refnudge/config/config.yaml"], "github.com/other/a*", "west.example.com")
	expectText(t, template(t, changed).Stdout, "!subPath", "!checksum")
}

func TestAHookOfTheChartDeliversWhileAnothersSecretIsMissing(t *testing.T) {
	n := namespace(t, gitApp("api"), gitApp("billing"), secretWith("team-a", "webhook.github.secret: "+harness.Secret))
	replica := runPod(t, n, install(t, n, valuesFile(t, twoHooks)))
	push := func(path, repository string) harness.Reply {
		reply, err := harness.Push(repository).Post(harness.NewClient(false), replica.URL+"/api/webhook"+path)
		harness.Check(t, err)
		return reply
	}
	expect(t, push("/team-a", "api"), http.StatusOK, `"matched":1`)
	expect(t, push("/team-a", "billing"), http.StatusForbidden, "out_of_scope")
	expect(t, push("/team-b", "billing"), http.StatusUnauthorized)
	expect(t, push("", "billing"), http.StatusUnauthorized)
	expectRefreshed(t, n, harness.AppKind, "api")
}

func TestTheChartHoldsTwoHundredHooks(t *testing.T) {
	hooks := func(nameLength int) string {
		var values strings.Builder
		values.WriteString("hooks:\n")
		for i := range 200 {
			fmt.Fprintf(&values, "  - {name: t%0[1]*[2]d, repos: [github.com/team-%[2]d/*], secretName: t%0[1]*[2]d-webhook}\n", nameLength-1, i)
		}
		return values.String()
	}
	n := namespace(t)
	if sources := install(t, n, valuesFile(t, hooks(63))).Volumes[0].Projected.Sources; len(sources) != 201 {
		t.Errorf("%d Secrets are mounted", len(sources))
	}
	t.Logf("the Deployment takes %d bytes", read(t, n, &appsv1.Deployment{}).Size())

	// A client-side apply, which is Argo CD's default, also copies the object into an annotation.
	other := cluster.Namespace(t, "test-")
	rendered := template(t, hooks(30), "-n", other.Name, "--show-only", "templates/deployment.yaml").Stdout
	harness.Output(t, tool(t, "kubectl", other.Kubeconfig(), "apply", "-f", valuesFile(t, rendered)))
	t.Logf("its copy takes %d bytes", len(read(t, other, &appsv1.Deployment{}).Annotations[corev1.LastAppliedConfigAnnotation]))
}

func TestEveryWayInReachesTheHooks(t *testing.T) {
	t.Parallel()
	expectText(t, template(t, twoHooks+"ingress: {enabled: true}").Stdout, "path: \"/api/webhook\"\n            pathType: Prefix")
	expectText(t, template(t, twoHooks+"httproute: {enabled: true, parentRefs: [{name: g}]}").Stdout, "type: PathPrefix\n            value: \"/api/webhook\"")
	// A Route's path is always a prefix.
	expectText(t, template(t, twoHooks+"route: {enabled: true}").Stdout, "\n  path: \"/api/webhook\"")
}

func TestTheChartRefusesEntriesThatCannotWork(t *testing.T) {
	t.Parallel()
	const ingress = twoHooks + "ingress: {enabled: true, "
	for _, c := range [][2]string{
		{"{hooks: null, forward: null}", ""},
		{"hooks: [{name: ../a, repos: [h/a], secretName: a}]", "/hooks/0/name"},
		{"hooks: [{name: a, secretName: a}]", "repos"},
		{"hooks: [{name: a, repos: [], secretName: a}]", "/hooks/0/repos"},
		{"hooks: [{name: a, repos: [h/a]}]", "secretName"},
		{"hooks: [{name: a, repos: [h/a], secretName: argocd-secret}]", "Secret of its own"},
		{twoHooks + "  - {name: team-a, repos: [h/a], secretName: c}", `"team-a" is used twice`},
		{twoHooks + "  - {name: team-c, repos: [h/a], secretName: team-a}", "Secret of its own"},
		{twoTargets + "  - {name: eu, url: 'https://h', secretName: c}", `"eu" is used twice`},
		{"forward: [{name: eu.ca.crt, url: 'https://h', secretName: a}]", "/forward/0/name"},
		{"forward: [{name: eu, url: h/api/webhook, secretName: a}]", "/forward/0/url"},
		{"forward: [{name: eu, url: 'https://h', secretName: a, repo: [h/a]}]", "repo"},
		{ingress + "pathType: Exact}", "use pathType Prefix"},
		{ingress + "pathType: ImplementationSpecific}", "use pathType Prefix"},
		{ingress + "extraHosts: [{name: h, pathType: Exact}]}", "use pathType Prefix"},
		{ingress + "path: /api/web}", "use pathType Prefix"},
		{ingress + "path: /}", ""},
		{twoTargets + "ingress: {enabled: true, pathType: Exact}", ""},
	} {
		expectRefusal(t, c[0], c[1])
	}
}
