//go:build argocd

package argocd

import (
	"testing"
	"time"

	"github.com/refnudge/refnudge/test/harness"
)

// It takes every core, so it does not run beside the other trials.
func TestABurstOfPushesLeavesNoApplicationBehind(t *testing.T) {
	shared := newStage(t, nil)
	fleet := shared.Fleet(shared.repository, shared.repository.URL)
	fleet.Add(harness.Size(t, "APPS", 300))

	for _, c := range []struct {
		name     string
		replicas int
		// afterwards gets the replica that answered the last push.
		afterwards func(s *stage, last *harness.Replica)
	}{
		{"two replicas", 2, func(*stage, *harness.Replica) {}},
		{"killed while another runs", 2, func(s *stage, last *harness.Replica) { s.kill(last) }},
		{"killed before another starts", 1, func(s *stage, last *harness.Replica) { s.kill(last); s.serve() }},
	} {
		// What an earlier case left behind must not count against this one.
		fleet.Deploy()
		t.Run(c.name, func(t *testing.T) {
			s := &stage{Namespace: shared.Namespace, t: t, repository: shared.repository}
			var replicas []*harness.Replica
			for range c.replicas {
				replicas = append(replicas, s.serve())
			}
			var last *harness.Replica
			start := time.Now()
			for i := range 5 {
				time.Sleep(time.Until(start.Add(time.Duration(i) * 2 * time.Second)))
				push, _ := fleet.Change(fleet.Size * i / 5)
				last = replicas[i%len(replicas)]
				s.deliver(last, push)
			}
			c.afterwards(s, last)
			expectNoLoss(t, fleet.LeftBehind(time.Minute), fleet.Size)
			t.Logf("%d have the annotation", fleet.Apps.Count(harness.Seen.Asked))
		})
	}
}
