//go:build argocd

package argocd

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/refnudge/refnudge/test/harness"
)

// steadyApps stay, beside one Application that each commit renames.
const steadyApps = 8

// race is one set, and two replicas that get its pushes.
type race struct {
	*stage
	replicas []*harness.Replica
	random   *rand.Rand
	commits  int
}

func (r *race) newest() string { return fmt.Sprint("commit-", r.commits) }

func (r *race) push() {
	files := harness.Files{"apps/" + r.newest() + "/configmap.yaml": harness.Removed}
	r.commits++
	maps.Copy(files, harness.Manifest("apps", r.newest(), "0"))
	r.deliver(r.replicas[r.random.IntN(len(r.replicas))], r.repository.Commit(files))
}

func (r *race) pause(atMost time.Duration) {
	time.Sleep(time.Duration(r.random.Int64N(int64(atMost))))
}

func (r *race) closePushes() {
	for range 2 + r.random.IntN(2) {
		r.pause(500 * time.Millisecond)
		r.push()
	}
}

func (r *race) pushWhileApplicationsChange() {
	pushAt := 1 + r.random.IntN(steadyApps-2)
	for i := range steadyApps {
		// The controller takes the label off again, and so reconciles.
		r.Patch(harness.AppKind, harness.FleetApp(i), `{"metadata":{"labels":{"changed":"yes"}}}`)
		r.pause(150 * time.Millisecond)
		if i == pushAt {
			r.push()
		}
	}
}

func runRace(t *testing.T, scenario func(*race), source func(*stage) string) {
	t.Parallel()
	files := harness.Manifest("apps", "commit-0", "0")
	for i := range steadyApps {
		maps.Copy(files, harness.Manifest("apps", harness.FleetApp(i), "0"))
	}
	s := newStage(t, files)
	r := &race{stage: s, replicas: []*harness.Replica{s.serve(), s.serve()}, random: rand.New(rand.NewPCG(1, 1))}
	apps := s.WatchApps()
	s.Apply(s.DeployingSet("deploy", harness.Directories(s.repository.URL, "apps/*"), source(s)))
	harness.Eventually(t, "Argo CD has seen each Application", func() bool {
		return apps.Count(func(app harness.Seen) bool { return app.Status.Sync.Revision != "" }) == steadyApps+1
	})

	trials, lost := harness.Size(t, "TRIALS", 4), 0
	for range trials {
		scenario(r)
		if !harness.Within(patience, func() bool { return apps.Has(r.newest()) }) {
			lost++
		}
		// The next trial starts at any point of what refnudge still does for this one.
		r.pause(5 * time.Second)
	}
	expectNoLoss(t, lost, trials)
}

func TestTheLastOfSeveralClosePushesTakesEffect(t *testing.T) {
	runRace(t, (*race).closePushes, (*stage).sourceElsewhere)
}

func TestTheLastOfSeveralClosePushesTakesEffectWhileItsApplicationsRefresh(t *testing.T) {
	runRace(t, (*race).closePushes, func(s *stage) string { return harness.Source(s.repository.URL, "HEAD", "{{path}}") })
}

func TestAPushTakesEffectWhileApplicationsChange(t *testing.T) {
	runRace(t, (*race).pushWhileApplicationsChange, (*stage).sourceElsewhere)
}
