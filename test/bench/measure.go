package main

import (
	"context"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/refnudge/refnudge/test/harness"
)

// loadTime ends a loop that has not reached its count.
const loadTime = 2 * time.Second

// receiver is a process that takes webhooks.
type receiver struct {
	*harness.Process
	t      harness.T
	url    string
	client *http.Client
}

func (b *bench) receiverAt(process *harness.Process, url string) receiver {
	return receiver{process, b.t, url, harness.NewClient(true)}
}

func (b *bench) serve(options ...string) (*harness.Replica, receiver) {
	replica := b.binary.Serve(b.t, options...)
	return replica, b.receiverAt(replica.Process, replica.URL+"/api/webhook")
}

func (r receiver) post(d harness.Delivery) harness.Reply {
	reply, err := d.Post(r.client, r.url)
	if err != nil || reply.Status/100 != 2 {
		r.t.Fatalf("a delivery failed: %v %v", reply, err)
	}
	return reply
}

// cpuPerDelivery posts one delivery after another.
func (r receiver) cpuPerDelivery(count int, d harness.Delivery) figure {
	r.post(d)
	return r.cpuPer(count, func(int) { r.post(d) })
}

// cpuPer counts until the process is idle, because Argo CD replies before it works.
func (r receiver) cpuPer(count int, work func(i int)) figure {
	before := r.awaitIdle()
	done := repeat(count, work)
	return elapsed((r.awaitIdle() - before) / time.Duration(done))
}

// awaitIdle returns the processor time used until then.
func (r receiver) awaitIdle() time.Duration {
	const window, idle = 200 * time.Millisecond, 2 * time.Millisecond
	used := r.CPU()
	harness.Eventually(r.t, "the receiver is idle", func() bool {
		before := used
		time.Sleep(window)
		used = r.CPU()
		return used-before < idle
	})
	return used
}

func (r receiver) peakMemory() figure {
	_, peak := r.Memory()
	return mebibytes(peak)
}

// repeat returns how often it got to call work.
func repeat(count int, work func(i int)) (done int) {
	for deadline := time.Now().Add(loadTime); done < count && time.Now().Before(deadline); done++ {
		work(done)
	}
	return done
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// percentile is that of the time that a call to work takes.
func percentile(rank, count int, work func()) figure {
	var samples []time.Duration
	repeat(count, func(int) { samples = append(samples, timed(work)) })
	return elapsed(rankOf(rank, samples))
}

func rankOf(rank int, samples []time.Duration) time.Duration {
	slices.Sort(samples)
	return samples[len(samples)*rank/100]
}

// forgetDeliveries keeps the next replica from taking over a killed one's work.
func (b *bench) forgetDeliveries(n *harness.Namespace) {
	journal := &corev1.ConfigMap{}
	journal.Namespace, journal.Name = n.Name, "refnudge-journal"
	harness.Check(b.t, client.IgnoreNotFound(n.Client.Delete(context.Background(), journal)))
}
