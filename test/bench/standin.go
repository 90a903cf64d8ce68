package main

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"

	"github.com/refnudge/refnudge/test/harness"
)

const standInWorkers, standInRefresh = 150, time.Second

// standIn measures what two cores cannot show with the real controller: whether
// refnudge keeps a large one busy.
func (b *bench) standIn() {
	n, repository := b.cluster.Namespace(b.t, "stand-in"), harness.ServeRepository(b.t, "deploy", nil)
	var results table
	size := 0
	growTo := func(wanted int) {
		b.t.Logf("creating Applications, up to %d", wanted)
		n.Apply(harness.Many(max(size, wanted), func(i int) string {
			return harness.App(harness.FleetApp(i), "", harness.Source(repository.URL, "HEAD", "apps/"+harness.FleetApp(i))) +
				fmt.Sprintf("status: {sync: {status: Synced, revision: %q}}\n", repository.Head())
		})[size:]...)
		size = max(size, wanted)
	}
	change := func(version string) harness.Delivery {
		return repository.Commit(harness.Manifest("apps", harness.FleetApp(size/2), version))
	}
	report := func(row string, f figure) { results.report(b.t, "refnudge", fmt.Sprintf(row, size), f) }

	growTo(harness.Size(b.t, "STANDIN_APPS", 1500))
	apps := n.WatchApps()
	stop := playController(n, apps, repository)
	_, r := b.serve(n.Kubeconfig())
	push := change("1")
	report("Until %d Applications have the commit, with 150 workers of 1 s", seconds(timed(func() {
		r.post(push)
		if !harness.Within(longest, func() bool {
			return apps.Count(func(app harness.Seen) bool { return app.At(repository.Head()) }) == size
		}) {
			b.t.Fatalf("some Applications never got the commit")
		}
	})))
	r.Kill()
	stop()
	b.forgetDeliveries(n)

	growTo(harness.Size(b.t, "REPLY_APPS", 10_000))
	_, r = b.serve(n.Kubeconfig())
	defer r.Kill()
	defer playController(n, apps, repository)()
	r.awaitIdle()
	push = change("2")
	var reply harness.Reply
	took := timed(func() { reply = r.post(push) })
	report(fmt.Sprintf("Reply (%d %s) to a push to %%d Applications", reply.Status, http.StatusText(reply.Status)), elapsed(took))
	results.print("With a stand-in controller", "refnudge")
}

// playController serves refreshes in order, as the application controller does.
func playController(n *harness.Namespace, apps *harness.Watch, repository *harness.Repository) (stop func()) {
	queue := workqueue.NewTyped[string]()
	apps.Listen(func(app harness.Seen) {
		if app.Asked() {
			queue.Add(app.Metadata.Name)
		}
	})
	var workers sync.WaitGroup
	for range standInWorkers {
		workers.Go(func() {
			for name, _ := queue.Get(); !queue.ShuttingDown(); name, _ = queue.Get() {
				head := repository.Head()
				time.Sleep(standInRefresh)
				n.Patch(harness.AppKind, name, fmt.Sprintf(`{"metadata":{"annotations":{%q:null}},"status":{"reconciledAt":%q,"sync":{"revision":%q}}}`,
					harness.Refresh, time.Now().UTC().Format(time.RFC3339), head))
				queue.Done(name)
			}
		})
	}
	return func() {
		queue.ShutDown()
		workers.Wait()
	}
}
