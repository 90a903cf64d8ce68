package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/refnudge/refnudge/test/harness"
)

const soakObjects = 1000

// soak keeps every part at work, while the benchmark plays Argo CD's controllers.
func (b *bench) soak() {
	minutes := harness.Size(b.t, "SOAK_MINUTES", 10)
	length := time.Duration(minutes) * time.Minute
	n := b.cluster.Namespace(b.t, "argocd")
	// heads has the newest commit of each Application's repository.
	var heads sync.Map
	n.Apply(harness.Many(soakObjects, func(i int) string {
		heads.Store(appName(i), hash(0))
		return ownApp(i) + deployed(hash(0)) + "---" + harness.GitSet(setName(i))
	})...)
	replica, r := b.serve(n.Kubeconfig())

	start := time.Now()
	var load sync.WaitGroup
	defer load.Wait()
	every := func(interval time.Duration, work func(i int)) {
		load.Go(func() {
			ticks := time.Tick(interval)
			for i := 0; i < int(length/interval) && time.Since(start) < length; i++ {
				<-ticks
				work(i)
			}
		})
	}
	forged, stranger := harness.Push("unfollowed").SignedWith("wrong"), harness.NewClient(false)
	every(5*time.Millisecond, func(i int) { r.post(harness.PushTo(harness.RepoURL(fmt.Sprint("unfollowed-", i)), "main")) })
	every(200*time.Millisecond, func(int) { r.post(b.payloads.push(setName(rand.N(soakObjects)))) })
	every(200*time.Millisecond, func(i int) {
		name := appName(rand.N(soakObjects))
		before, _ := heads.Swap(name, hash(i+1))
		r.post(b.payloads.pushBetween(name, fmt.Sprint(before), hash(i+1)))
	})
	every(50*time.Millisecond, func(int) { _, _ = forged.Post(stranger, r.url) })
	every(100*time.Millisecond, func(int) { harness.Get(b.t, replica.URL+"/readyz") })
	every(5*time.Second, func(int) { harness.Get(b.t, replica.StatusURL) })
	every(500*time.Millisecond, func(i int) {
		name := fmt.Sprint("passing-", i)
		n.Apply(harness.GitSet(name))
		r.post(b.payloads.push(name))
		n.Delete(harness.SetKind, name)
	})
	every(time.Second, func(int) {
		for _, name := range n.Annotated(harness.SetKind, harness.SetRefresh) {
			if !strings.HasPrefix(name, "passing-") {
				n.Unannotate(harness.SetKind, name, harness.SetRefresh)
			}
		}
		for _, name := range n.Annotated(harness.AppKind, harness.Refresh) {
			head, _ := heads.Load(name)
			n.Patch(harness.AppKind, name, fmt.Sprintf(`{"metadata":{"annotations":{%q:null}},"status":%s}`, harness.Refresh, statusAt(fmt.Sprint(head))))
		}
	})

	printHeadings("Minute", "Deliveries", "Writes", "Journal entries", "Resident memory", "Goroutines", "Open files")
	for minute := 1; minute <= minutes; minute++ {
		time.Sleep(time.Until(start.Add(time.Duration(minute) * time.Minute)))
		resident, _ := r.Memory()
		metric := func(name string) string { return figure{value: replica.Metric(name)}.String() }
		printRow(strconv.Itoa(minute), metric("refnudge_deliveries_total"), metric("refnudge_refreshes_total"), metric("refnudge_journal_entries"),
			mebibytes(resident).String(), metric("go_goroutines"), metric("process_open_fds"))
	}
}
