//go:build e2e

package e2e

import (
	"maps"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/test/harness"
)

const removeRequest = `{"metadata":{"annotations":{"` + harness.SetRefresh + `":null}}}`

func annotatedSet(name, annotations string) string {
	return strings.Replace(harness.GitSet(name), "metadata: {", "metadata: {annotations: {"+annotations+"}, ", 1)
}

func owedSet(name string) string {
	return annotatedSet(name, harness.SetRefresh+`: "true", `+harness.Owed+`: "1"`)
}

// awaitPolicy waits until a mutating policy covers the namespace.
func awaitPolicy(t *testing.T, n *harness.Namespace) {
	t.Helper()
	n.Apply(owedSet("probe"))
	kubeconfig := n.Kubeconfig()
	harness.Eventually(t, "the mutating policy is in force", func() bool {
		return harness.Run(t, tool(t, "kubectl", kubeconfig, "patch", "applicationset/probe", "--dry-run=server", "--type=merge", "-p", removeRequest,
			"-o", `jsonpath={.metadata.annotations.argocd\.argoproj\.io/application-set-refresh}`)).Stdout == "true"
	})
}

func expectSetAnnotations(t *testing.T, n *harness.Namespace, name string, want map[string]string) {
	t.Helper()
	if got := n.Get(harness.SetKind, name).GetAnnotations(); !maps.Equal(got, want) {
		t.Errorf("%s/%s has %v, want %v", n.Name, name, got, want)
	}
}

func expectOneMoreRequest(t *testing.T, n *harness.Namespace, name string) {
	t.Helper()
	n.Patch(harness.SetKind, name, removeRequest)
	expectSetAnnotations(t, n, name, map[string]string{harness.SetRefresh: "true"})
	n.Patch(harness.SetKind, name, removeRequest)
	expectSetAnnotations(t, n, name, nil)
}

func TestThePolicyRenewsOnlyARemovedRequestThatIsOwed(t *testing.T) {
	const requested = harness.SetRefresh + `: "true", `
	n := namespace(t, owedSet("owed"), owedSet("edited"), owedSet("wiped"), owedSet("by-account"), harness.GitSet("bare"),
		annotatedSet("any-marker", requested+harness.Owed+`: "a later format"`),
		annotatedSet("empty-marker", requested+harness.Owed+`: ""`),
		annotatedSet("paused", harness.Owed+`: "1"`))
	install(t, n, valuesFile(t, ""))
	awaitPolicy(t, n)

	expectOneMoreRequest(t, n, "owed")
	expectOneMoreRequest(t, n, "any-marker")

	const edit = `{"metadata":{"labels":{"a":"b"}}}`
	for name, change := range map[string]struct {
		patch string
		want  map[string]string
	}{
		"empty-marker": {removeRequest, map[string]string{harness.Owed: ""}},
		"wiped":        {`{"metadata":{"annotations":null}}`, nil},
		"edited":       {edit, map[string]string{harness.SetRefresh: "true", harness.Owed: "1"}},
		"paused":       {edit, map[string]string{harness.Owed: "1"}},
		"bare":         {edit, nil},
	} {
		n.Patch(harness.SetKind, name, change.patch)
		expectSetAnnotations(t, n, name, change.want)
	}

	// The validating policy judges the account by the mutated object.
	asAccount := n.KubeconfigAs("refnudge")
	awaitValidation(t, asAccount, "applicationset/bare")
	harness.Output(t, tool(t, "kubectl", asAccount, "patch", "applicationset/by-account", "--type=json", "-p",
		`[{"op":"test","path":"/metadata/annotations/refnudge~1owed","value":"1"},
		  {"op":"remove","path":"/metadata/annotations/argocd.argoproj.io~1application-set-refresh"}]`))
	expectSetAnnotations(t, n, "by-account", map[string]string{harness.SetRefresh: "true"})
}

func TestThePolicyCoversOnlyWatchedNamespaces(t *testing.T) {
	n := namespace(t)
	install(t, n, valuesFile(t, strings.ReplaceAll(`namespaces: [N-named, "N-team-*", "N-[^x]?"]`, "N", n.Name)))
	awaitPolicy(t, n)
	for ending, watched := range map[string]bool{"-named": true, "-team-a": true, "-a1": true, "-named-too": false, "-x1": false, "-a12": false} {
		other := cluster.Namespace(t, n.Name+ending)
		other.Apply(owedSet("owed"))
		if watched {
			expectOneMoreRequest(t, other, "owed")
			continue
		}
		other.Patch(harness.SetKind, "owed", removeRequest)
		expectSetAnnotations(t, other, "owed", map[string]string{harness.Owed: "1"})
	}
}

func TestThePoliciesOfTwoReleasesRenewARequestOnce(t *testing.T) {
	n := namespace(t, owedSet("owed"))
	second := cluster.Namespace(t, "test-")
	for _, release := range []*harness.Namespace{n, second} {
		install(t, release, valuesFile(t, "namespaces: ["+n.Name+"]"))
		awaitPolicy(t, release)
	}
	expectOneMoreRequest(t, n, "owed")
}

func TestThePolicyIsRenderedWhereItIsServedAndWanted(t *testing.T) {
	t.Parallel()
	const beta = "--api-versions=admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy"
	for _, c := range []struct{ values, flags, want string }{
		{"", "--kube-version=1.36.0-eks-1", "/v1\nkind: MutatingAdmissionPolicyBinding"},
		{"", "--kube-version=1.36.0 " + beta, "/v1\nkind: MutatingAdmissionPolicyBinding"},
		{"", "--kube-version=1.34.0 " + beta, "/v1beta1\nkind: MutatingAdmissionPolicyBinding"},
		{"", "--kube-version=1.35.0", "!MutatingAdmissionPolicy"},
		{"mutatingPolicy: null", "--kube-version=1.36.0", "MutatingAdmissionPolicy"},
		{"mutatingPolicy: {enabled: false}", "--kube-version=1.36.0", "!MutatingAdmissionPolicy"},
		{"admissionPolicy: {enabled: false}", "--kube-version=1.36.0", "!AdmissionPolicy"},
		{"{admissionPolicy: {enabled: false}, mutatingPolicy: {enabled: true}}", "--kube-version=1.36.0", "MutatingAdmissionPolicy"},
	} {
		expectText(t, template(t, c.values, strings.Fields(c.flags)...).Stdout, "kind: Deployment", c.want)
	}
}
