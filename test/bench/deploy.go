package main

import (
	"fmt"
	"sync"
	"time"

	"github.com/refnudge/refnudge/test/harness"
)

const (
	gitLatency              = 200 * time.Millisecond
	burstPushes, burstPause = 5, 2 * time.Second
	// patience is how long a fleet may make no progress before the rest count as left behind.
	patience = 30 * time.Second
	// longest bounds a wait that should end well before.
	longest = 5 * time.Minute
)

// deployment measures pushes to a fleet under all of Argo CD.
type deployment struct {
	*bench
	*table
	n     *harness.Namespace
	fleet *harness.Fleet
}

func (b *bench) deploy() {
	n, repository := b.cluster.Namespace(b.t, "argocd"), harness.ServeRepository(b.t, "deploy", nil)
	stack := n.StartArgoCD(harness.StackOptions{Server: true})
	d := deployment{b, &table{}, n, n.Fleet(repository, repository.URL)}
	for _, size := range harness.Sizes(b.t, "APPS", "300,1000") {
		b.t.Logf("deploying Applications, up to %d", size)
		d.fleet.Add(size)
		d.reset()
		replica, refnudge := b.serve(n.Kubeconfig())
		d.measure("refnudge", refnudge)
		replica.Kill()
		d.forgetDeliveries(n)
		n.Unannotate(harness.SetKind, harness.FleetSet, harness.Owed)
		if besideArgoCD() {
			d.reset()
			d.measure("Argo CD", b.receiverAt(nil, stack.Webhooks[0]), b.receiverAt(nil, stack.Webhooks[1]))
		}
	}
	stack.Stop()
	d.printComparison()
	fmt.Println()
	b.standIn()
}

// reset makes up for what a receiver has left behind, with Git at full speed.
func (d deployment) reset() {
	d.fleet.Repository.SetLatency(0)
	d.fleet.Deploy()
	d.awaitRest()
	d.fleet.Repository.SetLatency(gitLatency)
}

// awaitRest also waits for the refreshes of the set that refnudge has put off.
func (d deployment) awaitRest() {
	if !harness.Within(longest, func() bool {
		time.Sleep(500 * time.Millisecond)
		return len(d.n.Annotated(harness.SetKind, harness.SetRefresh))+len(d.n.Annotated(harness.SetKind, harness.Owed)) == 0
	}) {
		d.t.Fatalf("the set does not come to rest")
	}
	d.fleet.AwaitQuiet()
}

func (d deployment) measure(who string, webhooks ...receiver) {
	report := func(row string, f figure) {
		d.report(d.t, who, fmt.Sprintf("%s, %d Applications", row, d.fleet.Size), f)
	}

	before, start := d.fleet.Repository.Requests(), time.Now()
	toLive := make([]time.Duration, burstPushes)
	var waits sync.WaitGroup
	for i := range toLive {
		time.Sleep(time.Until(start.Add(time.Duration(i) * burstPause)))
		// Out of order, so that neither end of Argo CD's queue is favoured.
		_, awaitLive := d.push(d.position(i*2%burstPushes, burstPushes), webhooks)
		waits.Go(func() { toLive[i] = awaitLive() })
	}
	waits.Wait()
	leftBehind := d.fleet.LeftBehind(patience)
	d.awaitRest()
	report("Push to live, five pushes 2 s apart", seconds(rankOf(50, toLive)))
	report("The slowest of those five", seconds(rankOf(99, toLive)))
	report("Git requests for those five", figure{value: float64(d.fleet.Repository.Requests() - before)})
	if leftBehind > 0 {
		d.reset()
	}

	// Argo CD's time is a draw from the whole length of its queue, so a few rounds say little.
	rounds := harness.Size(d.t, "ROUNDS", 9)
	var toLiveAlone, toAll []time.Duration
	for i := range rounds {
		start, awaitLive := d.push(d.position(i, rounds), webhooks)
		toLiveAlone = append(toLiveAlone, awaitLive())
		left := d.fleet.LeftBehind(patience)
		toAll = append(toAll, time.Since(start))
		if leftBehind += left; left > 0 {
			d.t.Logf("a lone push left %d behind, so its time includes %s of waiting for them", left, patience)
			d.reset()
		}
		d.fleet.AwaitQuiet()
	}
	report("Push to live", seconds(rankOf(50, toLiveAlone)))
	report("The quickest such push", seconds(rankOf(0, toLiveAlone)))
	report("The slowest such push", seconds(rankOf(99, toLiveAlone)))
	report("Until all have seen a lone push", seconds(rankOf(50, toAll)))
	report("Left behind by all these pushes", figure{value: float64(leftBehind)})
}

// position is the middle of one of several equal parts of the fleet.
func (d deployment) position(part, parts int) int { return d.fleet.Size * (2*part + 1) / (2 * parts) }

// push changes one Application. awaitLive gives the time from start until the change is live.
func (d deployment) push(position int, webhooks []receiver) (start time.Time, awaitLive func() time.Duration) {
	push, live := d.fleet.Change(position)
	start = time.Now()
	for _, webhook := range webhooks {
		webhook.post(push)
	}
	return start, func() time.Duration {
		if !harness.Within(longest, live) {
			d.t.Logf("the change to %s was lost, and counts as %s", harness.FleetApp(position), longest)
		}
		return time.Since(start)
	}
}
