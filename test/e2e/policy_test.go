//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/refnudge/refnudge/test/harness"
)

const timestamp = "argocd.argoproj.io/refresh-timestamp"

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

// managed makes an Application and a set in each way that leaves other managedFields.
func managed(t *testing.T, n *harness.Namespace) (names []string) {
	t.Helper()
	kubeconfig := n.Kubeconfig()
	kubectl := func(args ...string) { harness.Output(t, tool(t, "kubectl", kubeconfig, args...)) }
	file := func(name, annotations string) string {
		source := harness.Source(harness.RepoURL("deploy"), "HEAD", ".")
		set := strings.Replace(harness.Set(name, harness.GitGenerator(harness.RepoURL("deploy"), "HEAD")), "metadata: {", "metadata: {"+annotations+", ", 1)
		return valuesFile(t, harness.App(name, annotations, source+", syncPolicy: {automated: {}}")+"\n---\n"+set)
	}
	patch := func(kind, name, manager, change string) {
		object := n.Get(kind, name)
		harness.Check(t, n.Client.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(change)), client.FieldOwner(manager)))
	}
	const label = "labels: {a: b}"
	kubectl("apply", "--server-side", "--field-manager=gitops", "-f", file("applied", label),
		"-f", file("asked", "annotations: {"+harness.Refresh+": hard, "+harness.SetRefresh+`: "true", `+harness.Owed+`: "1", note: mine}`))
	kubectl("apply", "-f", file("client-side", label))
	kubectl("create", "-f", file("unmanaged", label), "-f", file("crowded", label), "-f", file("shared", label))
	for _, kind := range []string{harness.AppKind, harness.SetKind} {
		patch(kind, "unmanaged", "anyone", `{"metadata":{"managedFields":[{}]}}`)
		patch(kind, "shared", "argocd-server", `{"metadata":{"annotations":{"`+harness.SetRefresh+`":"true","`+timestamp+`":"1"}}}`)
		for i := range 12 {
			patch(kind, "crowded", fmt.Sprint("editor-", i), fmt.Sprintf(`{"metadata":{"labels":{"l%d":"v"}}}`, i))
		}
	}
	return []string{"applied", "asked", "client-side", "crowded", "shared", "unmanaged"}
}

func TestEveryRefreshPassesWhoeverManagesTheObject(t *testing.T) {
	for _, mutating := range []string{"true", "false"} {
		t.Run("mutating="+mutating, func(t *testing.T) {
			n := namespace(t)
			names := managed(t, n)
			n.PrepareForArgoCD()
			pod := install(t, n, valuesFile(t, "mutatingPolicy: {enabled: "+mutating+"}"))
			asAccount := n.KubeconfigAs("refnudge")
			awaitValidation(t, asAccount, "applicationset/applied")

			replica := runPod(t, n, pod)
			expect(t, replica.Deliver(harness.Push("deploy")), http.StatusOK, `"matched":12`)
			harness.Eventually(t, "every object is asked to refresh", func() bool {
				return slices.Equal(n.Annotated(harness.AppKind, harness.Refresh), names) && slices.Equal(n.Annotated(harness.SetKind, harness.Owed), names)
			})
			replica.Kill()
			expectText(t, replica.Log(), "!refnudge may change")

			for kind, keys := range map[string][2]string{"application": {harness.Refresh, timestamp}, "applicationset": {harness.SetRefresh, harness.Owed}} {
				for _, value := range []string{`"changed"`, "null", `"added"`} {
					change := fmt.Sprintf(`{"metadata":{"annotations":{%q:%s,%q:%[2]s}}}`, keys[0], value, keys[1])
					harness.Output(t, tool(t, "kubectl", asAccount, append([]string{"patch", kind, "--field-manager=refnudge", "--type=merge", "-p", change}, names...)...))
				}
			}
		})
	}
}

func TestTheAccountCannotChangeWhoManagesAField(t *testing.T) {
	n := namespace(t)
	managed(t, n)
	install(t, n, valuesFile(t, ""))
	asAccount := n.KubeconfigAs("refnudge")
	awaitValidation(t, asAccount, "applicationset/applied")
	const denied = "refnudge may change who manages"

	entry := func(manager, operation, fields string) string {
		return fmt.Sprintf(`{"manager":%q,"operation":%q,"apiVersion":"argoproj.io/v1alpha1","fieldsType":"FieldsV1","fieldsV1":%s}`, manager, operation, fields)
	}
	add := func(entry string) string {
		return `[{"op":"add","path":"/metadata/managedFields/-","value":` + entry + `}]`
	}
	const syncPolicy = `{"f:spec":{"f:syncPolicy":{"f:automated":{}}}}`
	const first = "/metadata/managedFields/0"
	for _, c := range [][2]string{
		{"applied", `[{"op":"replace","path":"/metadata/managedFields","value":[` + entry("other", "Apply", syncPolicy) + `]}]`},
		{"applied", `[{"op":"replace","path":"/metadata/managedFields","value":[{}]}]`},
		{"applied", `[{"op":"replace","path":"` + first + `/manager","value":"other"}]`},
		{"applied", `[{"op":"remove","path":"` + first + `/fieldsV1/f:spec/f:syncPolicy"}]`},
		{"applied", `[{"op":"remove","path":"` + first + `/fieldsV1/f:metadata/f:labels"}]`},
		{"asked", `[{"op":"remove","path":"` + first + `/fieldsV1/f:metadata/f:annotations/f:note"}]`},
		{"client-side", `[{"op":"replace","path":"` + first + `/operation","value":"Apply"}]`},
		{"applied", add(entry("refnudge", "Update", syncPolicy))},
		{"applied", add(entry("ancient-changes", "Update", syncPolicy))},
		{"applied", add(entry("other", "Apply", `{"f:metadata":{"f:annotations":{}}}`))},
		{"crowded", add(entry("other", "Apply", syncPolicy))},
		{"crowded", `[{"op":"replace","path":"/metadata/managedFields","value":[{}]}]`},
		{"unmanaged", `[{"op":"add","path":"/metadata/managedFields","value":[` + entry("other", "Apply", syncPolicy) + `]}]`},
	} {
		result := harness.Run(t, tool(t, "kubectl", asAccount, "patch", "application", c[0], "--dry-run=server", "--field-manager=refnudge", "--type=json", "-p", c[1]))
		if !strings.Contains(result.Stderr, denied) {
			t.Errorf("%s: got %+v", c, result)
		}
	}

	for name, managers := range map[string][]string{"applied": {"refnudge", "other"}, "client-side": {"gitops"}, "unmanaged": {"refnudge"}, "crowded": {"ancient-changes"}} {
		unchanged := valuesFile(t, "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: "+name+"}\nspec: {syncPolicy: {automated: {}}}")
		for _, manager := range managers {
			expectText(t, harness.Run(t, tool(t, "kubectl", asAccount, "apply", "--server-side", "--force-conflicts", "--validate=false", "--field-manager="+manager, "-f", unchanged)).Stderr, denied)
		}
	}
}
