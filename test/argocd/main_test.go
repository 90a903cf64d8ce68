//go:build argocd

// Package argocd holds the long trials of refnudge under the real Argo CD.
package argocd

import (
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/refnudge/refnudge/test/harness"
)

const (
	gitLatency = 200 * time.Millisecond
	// patience covers a dead replica's takeover, and then the slowest set's whole protocol.
	patience = 3 * time.Minute
)

//nolint:gochecknoglobals // TestMain has no other way to hand them over.
var (
	argocd   *harness.Namespace
	refnudge harness.Binary
)

func TestMain(m *testing.M) {
	harness.MainOnLoopback(func(t harness.T) int {
		refnudge = harness.Build(t)
		argocd = harness.StartCluster(t, harness.ArgoCRDs()...).Namespace(t, "argocd")
		argocd.StartArgoCD(harness.StackOptions{
			Namespaces:         "trial-*",
			SetControllerFlags: []string{"--enable-progressive-syncs", "--concurrent-reconciliations=100"},
		})
		installHealthChecks(t)
		return m.Run()
	}, firstRelease)
}

// stage is a namespace and a repository of one trial's own, so that no other
// trial's replica can finish its work, and no other refresh can renew its refs.
type stage struct {
	*harness.Namespace
	t          *testing.T
	repository *harness.Repository
	lastReply  harness.Reply
}

func newStage(t *testing.T, files harness.Files) *stage {
	s := &stage{Namespace: argocd.Namespace(t, "trial-"), t: t, repository: harness.ServeRepository(t, "deploy", files)}
	s.repository.SetLatency(gitLatency)
	return s
}

func (s *stage) serve() *harness.Replica { return refnudge.Serve(s.t, s.Kubeconfig()) }

func (s *stage) deliver(replica *harness.Replica, push harness.Delivery) {
	s.t.Helper()
	if s.lastReply = replica.Deliver(push); s.lastReply.Status/100 != 2 {
		s.t.Fatalf("got %.500s", s.lastReply)
	}
}

// kill must follow a 200, the one reply that promises to outlive the replica.
func (s *stage) kill(replica *harness.Replica) {
	s.t.Helper()
	replica.Kill()
	if s.lastReply.Status != http.StatusOK {
		s.t.Errorf("got %.500s, want 200", s.lastReply)
	}
}

// sourceElsewhere is for Applications whose refreshes must not do their set's work.
func (s *stage) sourceElsewhere() string {
	return harness.Source(harness.ServeRepository(s.t, "elsewhere", harness.Files{"empty/README": ""}).URL, "HEAD", "empty")
}

func expectNoLoss(t *testing.T, lost, of int) {
	t.Helper()
	t.Logf("lost %d of %d", lost, of)
	if lost > 0 {
		t.Fail()
	}
}

// together runs subtests all at once, whatever -parallel is, since they mostly wait.
type together struct {
	t *testing.T
	sync.WaitGroup
}

func (g *together) run(name string, test func(*testing.T)) { g.Go(func() { g.t.Run(name, test) }) }

// repeatTogether runs a trial several times at once, and counts those that fail as lost.
func repeatTogether(t *testing.T, times int, trial func(*testing.T)) {
	var lost atomic.Int64
	trials := together{t: t}
	for i := range times {
		trials.Go(func() {
			if !t.Run(strconv.Itoa(i+1), trial) {
				lost.Add(1)
			}
		})
	}
	trials.Wait()
	expectNoLoss(t, int(lost.Load()), times)
}
