//go:build argocd

package argocd

import (
	"testing"
	"time"

	"github.com/refnudge/refnudge/test/harness"
)

func TestApplicationsAndTheirSetFollowAMirrorThatLags(t *testing.T) {
	t.Parallel()
	s := newStage(t, nil)
	mirror := s.repository.Mirror()
	mirror.SetLatency(gitLatency)
	fleet := s.Fleet(s.repository, mirror.URL)
	fleet.Add(harness.Size(t, "MIRROR_APPS", 10))
	mirror.CatchUp()
	fleet.Deploy()
	harness.Eventually(t, "Argo CD leaves the mirror alone", harness.Unchanged(2*time.Second, mirror.Requests))

	before := mirror.Requests()
	s.deliver(s.serve(), fleet.Add(fleet.Size+1))
	harness.Eventually(t, "Argo CD has asked the mirror too early", func() bool { return mirror.Requests() > before })
	lag := time.Duration(harness.Size(t, "MIRROR_LAG", 30)) * time.Second
	time.Sleep(lag)
	t.Logf("%d requests to the mirror while it lagged for %s", mirror.Requests()-before, lag)
	mirror.CatchUp()

	// The count includes the Application that only the set can make.
	expectNoLoss(t, fleet.LeftBehind(patience/2), fleet.Size)
}
