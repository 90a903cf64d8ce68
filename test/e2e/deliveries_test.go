//go:build e2e

package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/refnudge/refnudge/test/harness"
)

func TestAPushChangesNothingButTheAnnotations(t *testing.T) {
	n := namespace(t, harness.GitSet("deploy"), harness.GitSet("deploy-old"), gitApp("deploy"),
		harness.Set("dev", harness.GitGenerator("git@github.com:acme/deploy.git", "dev")))
	n.Patch(harness.SetKind, "deploy", `{"metadata":{"annotations":{"note":"mine"},"labels":{"team":"a"}}}`)
	before := n.Get(harness.SetKind, "deploy")
	replica := refnudge.Serve(t, n.Kubeconfig())

	expect(t, replica.Deliver(harness.Push("deploy")), http.StatusOK, `"name":"deploy","result":"stored"`, "same repository, but it follows `dev`", "!deploy-old")
	expectRefreshed(t, n, harness.SetKind, "deploy")
	expectRefreshed(t, n, harness.AppKind, "deploy")

	after := n.Get(harness.SetKind, "deploy")
	before.SetAnnotations(map[string]string{"note": "mine", harness.SetRefresh: "true", harness.Owed: after.GetAnnotations()[harness.Owed]})
	before.SetResourceVersion(after.GetResourceVersion())
	before.SetManagedFields(after.GetManagedFields())
	if diff := cmp.Diff(before, after); diff != "" {
		t.Error(diff)
	}

	replica.AwaitLog(`"msg":"delivery"`)
	if log := replica.Log(); strings.Count(log, `"msg":"delivery"`) != 1 || strings.Contains(log, harness.Secret) {
		t.Errorf("want one line for the delivery, and no secret:\n%s", log)
	}
	expectText(t, harness.Get(t, replica.MetricsURL+"/metrics").Body,
		`refnudge_deliveries_total{event="push",hook="",outcome="refreshed",sender="github"} 1`,
		`refnudge_refreshes_total{kind="Application",result="stored"} 1`, `refnudge_store_duration_seconds_count{kind="ApplicationSet"} 1`,
		`refnudge_objects_indexed{kind="ApplicationSet"} 3`, "refnudge_queue_depth 0", "refnudge_reply_duration_seconds_count 1")
}

func TestFormsAndGitLabHooksRefreshToo(t *testing.T) {
	n := namespace(t, harness.GitSet("form"), harness.Set("merge-requests", `{pullRequest: {gitlab: {project: "7"}}}`),
		harness.Set("tags", harness.GitGenerator("git@gitlab.com:acme/deploy.git", "1.x")))
	replica := refnudge.Serve(t, n.Kubeconfig(), "REFNUDGE_GITLAB_SECRET="+harness.Secret)
	gitLab := func(event, fields string) harness.Delivery {
		return harness.Delivery{
			Header: map[string]string{"X-Gitlab-Event": event, "X-Gitlab-Token": harness.Secret},
			Body:   []byte(`{"project":{"id":7,"web_url":"https://gitlab.com/acme/deploy"},` + fields + `}`),
		}
	}
	form := harness.GitHub("push", "payload="+url.QueryEscape(string(harness.Push("form").Body)))
	form.Header["Content-Type"] = "application/x-www-form-urlencoded"

	expect(t, replica.Deliver(gitLab("Merge Request Hook", `"object_attributes":{"action":"approved"}`)), http.StatusOK, `"outcome":"ignored"`)
	expectRefreshed(t, n, harness.SetKind)
	for _, delivery := range []harness.Delivery{
		form, gitLab("Merge Request Hook", `"object_attributes":{"action":"open"}`), gitLab("System Hook", `"event_name":"tag_push","ref":"refs/tags/v1.2.0"`),
	} {
		expect(t, replica.Deliver(delivery), http.StatusOK, `"matched":1`)
	}
	expectRefreshed(t, n, harness.SetKind, "form", "merge-requests", "tags")
}

func TestAnUnverifiedCallerLearnsAndChangesNothing(t *testing.T) {
	n := namespace(t, harness.Set("hidden", harness.GitGenerator(harness.RepoURL("deploy"), "HEAD")))
	replica := refnudge.Serve(t, n.Kubeconfig())
	asGitea := harness.Push("deploy")
	asGitea.Header["X-Gitea-Event"] = "made-up"
	expect(t, replica.Deliver(harness.Push("deploy").SignedWith("wrong")), http.StatusUnauthorized, "not_verified", "!hidden")
	expect(t, replica.Deliver(asGitea), http.StatusUnauthorized, "no_secret", "REFNUDGE_GOGS_SECRET")
	expect(t, replica.Deliver(harness.Delivery{Body: []byte("{}")}), http.StatusBadRequest, "unknown_sender")
	expect(t, replica.Deliver(harness.GitHub("made-up", "{}")), http.StatusOK, "ignored")
	expectRefreshed(t, n, harness.SetKind)
	expectText(t, harness.Get(t, replica.MetricsURL+"/metrics").Body, "!made-up")

	open := refnudge.Serve(t, n.Kubeconfig(), "REFNUDGE_GITHUB_SECRET=", "REFNUDGE_ALLOW_UNSIGNED=github")
	expect(t, open.Deliver(harness.Push("deploy").SignedWith("any")), http.StatusOK, "!hidden")
	expectRefreshed(t, n, harness.SetKind, "hidden")
}

func TestTheIndexFollowsTheCluster(t *testing.T) {
	n := namespace(t, gitApp("doomed"))
	link := n.Link()
	replica := refnudge.Serve(t, link.Kubeconfig)
	awaitMatches := func(repository, count string) {
		harness.Eventually(t, repository+" matches "+count, func() bool {
			return strings.Contains(replica.Deliver(harness.Push(repository)).Body, `"matched":`+count)
		})
	}
	n.Apply(harness.Set("malformed", `{matrix: {generators: [{clusters: {}}, {matrix: {generators: 3}}]}}`), harness.GitSet("one"))
	awaitMatches("one", "1")
	replica.AwaitLog("malformed")

	link.Cut()
	n.Patch(harness.SetKind, "one", `{"spec":{"generators":[{"git":{"repoURL":"`+harness.RepoURL("two")+`","revision":"main"}}]}}`)
	n.Delete(harness.AppKind, "doomed")
	link.Restore()
	awaitMatches("two", "1")
	awaitMatches("one", "0")
	awaitMatches("doomed", "0")
}

func TestNamespacesAreNamesOrGlobs(t *testing.T) {
	home := namespace(t, harness.GitSet("shared"))
	for _, name := range []string{"-a", "-b"} {
		cluster.Namespace(t, home.Name+name).Apply(harness.GitSet("shared"))
	}
	for setting, matched := range map[string]string{"": "1", home.Name + "-a, " + home.Name: "2", home.Name + "-*": "2", home.Name + "*": "3"} {
		replica := refnudge.Serve(t, home.Kubeconfig(), "REFNUDGE_NAMESPACES="+setting)
		expect(t, replica.Deliver(harness.Push("shared")), http.StatusOK, `"matched":`+matched)
		replica.Kill()
	}
}

func TestManifestsNeedNoCluster(t *testing.T) {
	t.Parallel()
	replica := refnudge.Serve(t, "--manifests="+harness.InRepo("examples"))
	expect(t, replica.Deliver(harness.PushTo(harness.RepoURL("deploy"), "env/dev")), http.StatusOK, `"name":"environments","result":"would_refresh"`)
}

func TestStraySlashesAreServedAndAnyOtherPathIsARejection(t *testing.T) {
	t.Parallel()
	replica := refnudge.Serve(t, "--manifests="+harness.InRepo("examples"))
	for path, status := range map[string]int{
		"/api/webhook/": http.StatusOK, "//api//webhook//": http.StatusOK, "/webhook": http.StatusNotFound, "/": http.StatusNotFound,
	} {
		reply, err := harness.Push("deploy").Post(harness.NewClient(false), replica.URL+path)
		harness.Check(t, err)
		expect(t, reply, status)
	}
	expectText(t, harness.Get(t, replica.MetricsURL+"/metrics").Body, `outcome="not_found",sender="github"} 2`)
	expectText(t, harness.Get(t, replica.StatusURL+"/status.json").Body, `"code":"not_found"`)
}

func TestAPushToANamedDependencyGivesAHardRefresh(t *testing.T) {
	n := namespace(t, harness.App("web", "annotations: {refnudge/repos: acme/base}", harness.Source(harness.RepoURL("deploy"), "main", ".")))
	deliverUntil200(t, refnudge.Serve(t, n.Kubeconfig()), harness.Push("base"))
	awaitAnnotation(t, n, harness.AppKind, "web", harness.Refresh, "hard")
}
