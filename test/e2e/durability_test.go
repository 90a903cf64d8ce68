//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/refnudge/refnudge/test/harness"
)

func fleet(count int) []string {
	return harness.Many(count, func(i int) string { return harness.GitSet(fmt.Sprint("set-", i)) })
}

func expectCount(t *testing.T, n *harness.Namespace, want int) {
	t.Helper()
	if got := len(n.Annotated(harness.SetKind, harness.SetRefresh)); got != want {
		t.Errorf("%d sets were refreshed, want %d", got, want)
	}
}

// finishSequence plays the controller: it takes a refresh, and expects a last one.
func finishSequence(t *testing.T, n *harness.Namespace, name string) {
	t.Helper()
	harness.Eventually(t, "the marker is dropped", func() bool {
		annotations := n.Get(harness.SetKind, name).GetAnnotations()
		if annotations[harness.Owed] != "" && annotations[harness.SetRefresh] != "" {
			n.Unannotate(harness.SetKind, name, harness.SetRefresh)
		}
		return annotations[harness.Owed] == ""
	})
	expectText(t, n.Annotation(harness.SetKind, name, harness.SetRefresh), "true")
}

func TestSIGKILLAfter200LosesNothing(t *testing.T) {
	n := namespace(t, append(fleet(100), monorepo(100)...)...)
	// At this pace most of the sets are still unwritten when it dies.
	doomed := refnudge.Serve(t, n.Kubeconfig(), "REFNUDGE_WRITES_PER_SECOND=5")
	refnudge.Serve(t, n.Kubeconfig())
	var deliveries sync.WaitGroup
	for _, name := range append(harness.Many(100, func(i int) string { return fmt.Sprint("set-", i) }), "mono") {
		deliveries.Go(func() { deliverUntil200(t, doomed, harness.Push(name)) })
	}
	deliveries.Wait()
	doomed.Kill()

	served := map[string]bool{}
	harness.Eventually(t, "the other replica has asked for everything", func() bool {
		for _, name := range n.Annotated(harness.AppKind, harness.Refresh) {
			served[name] = true
			n.Unannotate(harness.AppKind, name, harness.Refresh)
		}
		return len(served) == 100 && len(n.Annotated(harness.SetKind, harness.SetRefresh)) == 100 && !strings.Contains(fmt.Sprint(journal(t, n)), "entries")
	})
}

// deliverUntil200 allows for a busy machine, on which Kubernetes may outlast a reply.
func deliverUntil200(t *testing.T, replica *harness.Replica, delivery harness.Delivery) (reply harness.Reply) {
	harness.Eventually(t, "a delivery gets 200", func() bool {
		reply = replica.Deliver(delivery)
		return reply.Status == http.StatusOK
	})
	return reply
}

func monorepo(count int) []string {
	return harness.Many(count, func(i int) string {
		return harness.App(fmt.Sprint("app-", i), "", harness.Source(harness.RepoURL("mono"), "main", fmt.Sprint("apps/", i)))
	})
}

func journal(t *testing.T, n *harness.Namespace) map[string]string {
	var stored corev1.ConfigMap
	harness.Check(t, n.Client.Get(context.Background(), client.ObjectKey{Namespace: n.Name, Name: "refnudge-journal"}, &stored))
	return stored.Data
}

func TestWithNoRightToTheJournalNothingIsHeldBackAndTheReplyIs202(t *testing.T) {
	n := namespace(t, append(monorepo(60), account, role("argo", "get, list, watch, patch", "applications, applicationsets"), harness.GitSet("deploy"))...)
	replica := refnudge.Serve(t, n.KubeconfigAs("hook"))
	expect(t, replica.Deliver(harness.Push("mono")), http.StatusAccepted, "cannot write its journal", "forbidden")
	expect(t, replica.Deliver(harness.Push("deploy")), http.StatusOK)
	harness.Eventually(t, "all are written", func() bool { return len(n.Annotated(harness.AppKind, harness.Refresh)) == 60 })
	expectText(t, replica.Log(), "cannot use the journal", n.Name+"/refnudge-journal")
	replica.Terminate()
	if code := replica.Wait(); code != 0 {
		t.Errorf("exit code %d", code)
	}
}

func TestAnOutageGets202AndLosesNothing(t *testing.T) {
	n := namespace(t, fleet(40)...)
	link := n.Link()
	replica := refnudge.Serve(t, link.Kubeconfig)
	link.Cut()

	var deliveries sync.WaitGroup
	for i := range 40 {
		deliveries.Go(func() {
			expect(t, replica.Deliver(harness.Push(fmt.Sprint("set-", i))), http.StatusAccepted, `"result":"pending"`)
		})
	}
	deliveries.Wait()
	harness.Eventually(t, "the watch is unhealthy", func() bool { return replica.Metric("refnudge_watch_healthy") == 0 })
	expect(t, harness.Get(t, replica.URL+"/readyz"), http.StatusOK)
	if depth := replica.Metric("refnudge_queue_depth"); depth != 40 {
		t.Errorf("queue depth %v", depth)
	}

	link.Restore()
	harness.Eventually(t, "all is written and watched", func() bool {
		return replica.Metric("refnudge_queue_depth") == 0 && replica.Metric("refnudge_watch_healthy") == 2
	})
	expectCount(t, n, 40)
}

func TestQuickPushesToOneSetMerge(t *testing.T) {
	n := namespace(t, harness.GitSet("deploy"))
	link := n.Link()
	replica := refnudge.Serve(t, link.Kubeconfig)
	before := link.Requests.Load()
	var senders sync.WaitGroup
	for range 4 {
		senders.Go(func() {
			for range 75 {
				expect(t, replica.Deliver(harness.Push("deploy")), http.StatusOK)
			}
		})
	}
	senders.Wait()
	harness.Eventually(t, "the last push is written", func() bool { return replica.Metric("refnudge_queue_depth") == 0 })
	finishSequence(t, n, "deploy")
	if requests := link.Requests.Load() - before; requests > 15 {
		t.Errorf("%d API requests", requests)
	}
}

func TestAMarkerIsFinishedByWhoeverIsLeft(t *testing.T) {
	for _, survivorStarts := range []string{"before", "after"} {
		t.Run("a replica that starts "+survivorStarts, func(t *testing.T) {
			n := namespace(t, harness.GitSet("deploy"))
			if survivorStarts == "before" {
				refnudge.Serve(t, n.Kubeconfig())
			}
			doomed := refnudge.Serve(t, n.Kubeconfig())
			expect(t, doomed.Deliver(harness.Push("deploy")), http.StatusOK)
			doomed.Kill()
			n.Unannotate(harness.SetKind, "deploy", harness.SetRefresh)
			if survivorStarts == "after" {
				refnudge.Serve(t, n.Kubeconfig())
			}
			finishSequence(t, n, "deploy")
		})
	}
}

func TestAHardRefreshIsFollowedAndNeverReplaced(t *testing.T) {
	n := namespace(t, harness.App("web", "annotations: {"+harness.Refresh+": hard}", harness.Source(harness.RepoURL("deploy"), "main", ".")))
	replica := refnudge.Serve(t, n.Kubeconfig())
	expect(t, replica.Deliver(harness.Push("deploy")), http.StatusOK, `"result":"waiting"`)
	expectText(t, n.Annotation(harness.AppKind, "web", harness.Refresh), "hard")
	n.Unannotate(harness.AppKind, "web", harness.Refresh)
	awaitRefresh(t, n, "web")
}

func TestShutdownServesThroughTheDelayAndHandsItsWorkOver(t *testing.T) {
	n := namespace(t, harness.GitSet("deploy"), gitApp("busy"))
	replica := refnudge.Serve(t, n.Kubeconfig(), "REFNUDGE_SHUTDOWN_DELAY=5s")
	expect(t, replica.Deliver(harness.Push("busy")), http.StatusOK, `"result":"stored"`)
	expect(t, replica.Deliver(harness.Push("busy")), http.StatusOK, `"result":"waiting"`)

	replica.Terminate()
	awaitUnready(t, replica, "shutting_down")
	expect(t, replica.Deliver(harness.Push("deploy")), http.StatusOK)
	if code := replica.Wait(); code != 0 || n.Annotation(harness.SetKind, "deploy", harness.Owed) == "" {
		t.Errorf("want exit code 0 and the marker left, got %d", code)
	}

	n.Unannotate(harness.AppKind, "busy", harness.Refresh)
	refnudge.Serve(t, n.Kubeconfig())
	awaitRefresh(t, n, "busy")
}

func TestShutdownFailsOnlyIfWritesStillDo(t *testing.T) {
	n := namespace(t, harness.GitSet("deploy"))
	link := n.Link()
	replica := refnudge.Serve(t, link.Kubeconfig)
	link.Cut()
	expect(t, replica.Deliver(harness.Push("deploy")), http.StatusAccepted)
	replica.Terminate()
	if code := replica.Wait(); code == 0 {
		t.Error("exit code 0")
	}
	expectText(t, replica.Log(), `still owed","objects":["ApplicationSet `+n.Name+"/deploy")
}

// awaitRefresh takes either spelling of a normal refresh.
func awaitRefresh(t *testing.T, n *harness.Namespace, app string) {
	t.Helper()
	harness.Eventually(t, app+" is refreshed", func() bool { return strings.HasPrefix(n.Annotation(harness.AppKind, app, harness.Refresh), "normal") })
}
