//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/test/harness"
)

const (
	waitSecret = "REFNUDGE_GITHUB_SECRET=" + harness.Secret
	autoSync   = "syncPolicy: {automated: {}, retry: {limit: 0}}"
)

// pipeline is a CI job's view: one repository, and two replicas behind a balancer.
type pipeline struct {
	*harness.Repository
	t        *testing.T
	name     string
	front    balancer
	replicas []*harness.Replica
}

// manifest is a ConfigMap, whose value is YAML and so may be wrong.
func manifest(name, value string) harness.Files {
	return harness.Files{"apps/" + name + "/map.yaml": fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {value: %s}}", name, value)}
}

func (p pipeline) args(flags ...string) []string {
	return append([]string{"send", p.front.url + "/api/webhook", "--repo", p.URL, "--ref", "main", "--default-branch", "main", "--commit", p.Head(), "--timeout=45s"}, flags...)
}

func (p pipeline) push(value string, code int, flags ...string) string {
	p.t.Helper()
	p.Commit(manifest(p.name, value))
	said := run(p.t, code, []string{waitSecret}, p.args(flags...)...)
	p.t.Log(said)
	return said
}

// expectOutcome looks at the log and the page of whichever replica took the commit.
func (p pipeline) expectOutcome(commit, headline string, logged ...string) {
	p.t.Helper()
	harness.Eventually(p.t, commit+" has an outcome", func() bool {
		for _, replica := range p.replicas {
			for line := range strings.Lines(replica.Log()) {
				if strings.Contains(line, `"msg":"outcome"`) && strings.Contains(line, commit) {
					expectText(p.t, line, append(logged, `"outcome":"`+headline+`"`)...)
					page := strings.Join(strings.Fields(harness.Get(p.t, replica.StatusURL+"/status.json?q="+commit).Body), "")
					expectText(p.t, page, `"headline":"`+headline+`"`, `"outcomes":{"`+headline+`":1}`)
					return true
				}
			}
		}
		return false
	})
}

func TestAJobWaitsForItsCommitThroughTheRealArgoCD(t *testing.T) {
	n := namespace(t)
	stack := n.StartArgoCD(harness.StackOptions{})
	apps, destination := n.WatchApps(), `destination: {server: "https://kubernetes.default.svc", namespace: `+n.Name+"}"
	repositories := map[string]*harness.Repository{}
	for name, policy := range map[string]string{"good": autoSync, "broken": autoSync, "refused": autoSync, "overtaken": autoSync, "unheard": autoSync, "manual": ""} {
		repositories[name] = harness.ServeRepository(t, name, manifest(name, "first"))
		n.Apply(fmt.Sprintf("{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s}, spec: {project: default, %s, %s, %s}}",
			name, destination, harness.Source(repositories[name].URL, "HEAD", "apps/"+name), policy))
	}
	grown := harness.ServeRepository(t, "grown", manifest("old", "first"))
	n.Apply(fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: grown}, spec: {generators: [%s],
  template: {metadata: {name: "{{path.basename}}"}, spec: {project: default, %s, %s, %s}}}}`,
		harness.GitGenerator(grown.URL, "HEAD"), destination, harness.Source(grown.URL, "HEAD", "{{path}}"), autoSync))
	repositories["grown"], repositories["unread"] = grown, harness.ServeRepository(t, "unread", nil)
	replicas := []*harness.Replica{refnudge.Serve(t, n.Kubeconfig()), refnudge.Serve(t, n.Kubeconfig())}
	front := startBalancer(t, "/readyz", "", replicas[0].Addr, replicas[1].Addr)
	harness.Eventually(t, "the first commits are deployed", func() bool {
		return apps.Count(func(app harness.Seen) bool { return app.Status.Sync.Status == "Synced" }) == 6
	})

	// They mostly wait, so they run all at once whatever -parallel is.
	var jobs sync.WaitGroup
	job := func(promise, name string, test func(*testing.T, pipeline)) {
		jobs.Go(func() {
			t.Run(promise, func(t *testing.T) { test(t, pipeline{repositories[name], t, name, front, replicas}) })
		})
	}
	job("it ends once the commit is synced or healthy", "good", func(t *testing.T, p pipeline) {
		expectText(t, p.push("second", 0, "--wait"), "--wait=synced reached", "/good")
		if got := apps.Get("good"); !got.At(p.Head()) {
			t.Errorf("the Application is at %+v", got.Status)
		}
		p.expectOutcome(p.Head(), "healthy")
		expectText(t, p.push("third", 0, "--wait=healthy", "-o", "json"), `"result": "reached"`, `"outcome": "healthy"`)
	})
	job("a broken manifest fails, and its fix neither fails nor erases that", "broken", func(t *testing.T, p pipeline) {
		expectText(t, p.push("[", 3, "--wait"), "ComparisonError", "map.yaml")
		broken := p.Head()
		p.expectOutcome(broken, "failed", "ComparisonError")
		expectText(t, p.push("[", 3, "--wait"), "ComparisonError")
		p.push("fixed", 0, "--wait")
		p.expectOutcome(p.Head(), "healthy")
		p.expectOutcome(broken, "failed")
	})
	job("a failed sync fails, and its fix does not", "refused", func(t *testing.T, p pipeline) {
		expectText(t, p.push("[no, text]", 3, "--wait"), "sync Failed")
		p.expectOutcome(p.Head(), "failed", "sync Failed")
		p.push("fixed", 0, "--wait")
	})
	job("a manual Application is not waited for", "manual", func(t *testing.T, p pipeline) {
		expectText(t, p.push("second", 0, "--wait=healthy"), "does not sync by itself", "1 manual")
		p.expectOutcome(p.Head(), "out_of_sync")
	})
	job("an Application that the push creates is waited for", "grown", func(t *testing.T, p pipeline) {
		p.name = "new"
		expectText(t, p.push("first", 0, "--wait", "-o", "json"), `"name": "new"`, `"created": true`, `"kind": "ApplicationSet"`)
		if got := apps.Get("new").Status.Sync.Status; got != "Synced" {
			t.Errorf("the new Application is %q", got)
		}

		// Its directory is gone before its set deletes it, which is no failure.
		p.Commit(harness.Files{"apps/old/map.yaml": harness.Removed})
		expectText(t, p.push("second", 0, "--wait"), "--wait=synced reached")
	})
	job("a later commit counts for an earlier one", "overtaken", func(t *testing.T, p pipeline) {
		p.Commit(manifest(p.name, "second"))
		args := p.args("--wait")
		expect(t, replicas[0].Deliver(p.Commit(manifest(p.name, "third"))), http.StatusOK)
		expectText(t, run(t, 0, []string{waitSecret}, args...), "overtaken by "+p.Head()[:12])
	})
	job("so does one that no delivery announced", "unheard", func(t *testing.T, p pipeline) {
		p.Commit(manifest(p.name, "second"))
		args := p.args("--wait")
		p.Commit(manifest(p.name, "third"))
		said := run(t, 0, []string{waitSecret}, args...)
		t.Log(said)
		expectText(t, said, "overtaken by "+p.Head()[:12])
	})
	job("no match and a wrong secret are errors", "unread", func(t *testing.T, p pipeline) {
		expectText(t, p.push("first", 1, "--wait"), "nothing to wait for")
		expectText(t, run(t, 1, []string{waitSecret + "x"}, p.args("--wait")...), "401")
	})
	jobs.Wait()

	// The Git host is slow, so the replica dies before Argo CD has answered.
	p := pipeline{repositories["good"], t, "good", front, replicas}
	p.Commit(manifest(p.name, "fourth"))
	p.SetLatency(time.Second)
	waiting := harness.Start(t, refnudge.Command([]string{waitSecret}, p.args("--wait")...))
	waiting.AwaitLog("1 object")
	taker := 0
	harness.Eventually(t, "a replica logs the delivery", func() bool {
		taker = 1 - taker
		return strings.Contains(replicas[taker].Log(), p.Head())
	})
	replicas[taker].Kill()
	p.SetLatency(0)
	if code := waiting.Wait(); code != 0 {
		t.Errorf("exit code %d after a replica was killed:\n%s", code, waiting.Log())
	}

	stack.Stop()
	expectText(t, p.push("fifth", 2, "--wait", "--timeout=3s"), "timed_out", "asked")
}

func TestAPollNeedsTheSecretAndRefreshesNothing(t *testing.T) {
	n := namespace(t, gitApp("deploy"))
	replica := refnudge.Serve(t, n.Kubeconfig())
	sender, err := scm.All().Named(event.GitHub)
	harness.Check(t, err)
	push, err := sender.Decode(&scm.Delivery{Header: http.Header{"X-Github-Event": {"push"}}, Body: harness.Push("deploy").Body})
	harness.Check(t, err)
	poll := harness.Delivery{Header: map[string]string{scm.MessageHeader: sender.Name}, Body: sender.Wrap(scm.Message{Event: push, Since: time.Now().UnixNano()}).Body}

	expect(t, replica.Deliver(poll), http.StatusUnauthorized, "!deploy")
	expect(t, replica.Deliver(poll.SignedWith("wrong")), http.StatusUnauthorized, "!deploy")
	expect(t, replica.Deliver(poll.SignedWith(harness.Secret)), http.StatusOK, `"name":"deploy"`, `"outcome":"waiting"`)
	replica.Terminate()
	replica.Wait()
	expectRefreshed(t, n, harness.AppKind)
}
