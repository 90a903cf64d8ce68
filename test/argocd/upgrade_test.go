//go:build argocd

package argocd

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/refnudge/refnudge/test/harness"
)

func TestAnUpgradeOfTheImageAloneKeepsEveryWriteAllowed(t *testing.T) {
	t.Parallel()
	old, current := releases(t)
	s := unservedStage(t)
	s.install(old.chart)
	source := harness.Source(s.repository.URL, "HEAD", ".")
	s.Apply(harness.App("normal", "annotations: {"+harness.Refresh+": normal}", source), harness.App("hard", "annotations: {"+harness.Refresh+": hard}", source))
	var woken atomic.Bool
	apps := s.WatchApps()
	apps.Listen(func(app harness.Seen) {
		if app.Metadata.Name == "hard" && app.Metadata.Annotations["argocd.argoproj.io/refresh-timestamp"] != "" {
			woken.Store(true)
		}
	})

	replica := s.expectEveryKindOfRefresh(release{current.binary, old.chart})
	if s.lastReply.Status != http.StatusAccepted || !strings.Contains(s.lastReply.Body, "journal") {
		t.Errorf("got %.500s, want 202 and a word on the journal", s.lastReply)
	}
	harness.Eventually(t, "Argo CD is reminded of the requests that stand", func() bool {
		return woken.Load() && apps.Get("normal").Metadata.Annotations[harness.Refresh] == "normal-again"
	})
	s.expectCleanExit(replica)
}

func TestAnUpgradeOfTheChartKeepsAnOldReplicasWritesAllowed(t *testing.T) {
	t.Parallel()
	old, current := releases(t)
	s := unservedStage(t)
	s.install(current.chart)
	s.expectCleanExit(s.expectEveryKindOfRefresh(old))
}

// unservedStage is out of Argo CD's sight, so each write stays to be read.
func unservedStage(t *testing.T) *stage {
	return &stage{Namespace: argocd.Namespace(t, "unserved-"), t: t, repository: harness.ServeRepository(t, "deploy", nil)}
}

func (s *stage) expectEveryKindOfRefresh(r release) *harness.Replica {
	url := s.repository.URL
	s.Apply(harness.Set("set", harness.GitGenerator(url, "HEAD")), harness.App("plain", "", harness.Source(url, "HEAD", ".")),
		harness.App("hydrated", "", fmt.Sprintf(`sourceHydrator: {drySource: {repoURL: %q, targetRevision: HEAD, path: dry}, syncSource: {targetBranch: live, path: wet}}`, url)))
	replica := s.pod(r)
	s.deliver(replica, s.repository.Commit(harness.Files{"dry/README": "changed"}))
	s.t.Logf("the reply: %.300s", s.lastReply)
	harness.Eventually(s.t, "each object is asked", func() bool {
		return s.Annotation(harness.SetKind, "set", harness.Owed) != "" && s.Annotation(harness.AppKind, "plain", harness.Refresh) != "" &&
			s.Annotation(harness.AppKind, "hydrated", harness.Hydrate) != ""
	})
	harness.Eventually(s.t, "the marker ends", func() bool {
		set := s.Get(harness.SetKind, "set").GetAnnotations()
		if set[harness.Owed] != "" && set[harness.SetRefresh] != "" {
			s.Unannotate(harness.SetKind, "set", harness.SetRefresh)
		}
		return set[harness.Owed] == ""
	})
	return replica
}

func (s *stage) expectCleanExit(replica *harness.Replica) {
	s.expectNoFailedWrite(replica)
	replica.Terminate()
	if code := replica.Wait(); code != 0 {
		s.t.Errorf("exited with %d", code)
	}
}

func (s *stage) expectNoFailedWrite(replica *harness.Replica) {
	failed := harness.SumSeries(harness.Get(s.t, replica.MetricsURL+"/metrics").Body, func(line string) bool {
		return strings.HasPrefix(line, "refnudge_refreshes_total") && strings.Contains(line, `result="error"`)
	})
	if failed > 0 {
		s.t.Errorf("%v writes failed", failed)
	}
}

func TestAnUpgradeLosesNoPushWhileBothReleasesRun(t *testing.T) {
	t.Parallel()
	old, current := releases(t)
	cases := together{t: t}
	defer cases.Wait()
	for name, c := range map[string]struct {
		chart    string
		mutating bool
	}{"old chart": {old.chart, false}, "new chart": {current.chart, false}, "new chart and mutating policy": {current.chart, true}} {
		cases.run(name, func(t *testing.T) {
			s := newStage(t, harness.Manifest("apps", "commit-0", "0"))
			s.install(c.chart)
			if c.mutating {
				s.installPolicy()
			}
			s.pushToBoth(s.pod(old), s.pod(release{current.binary, c.chart}))
		})
	}
}

// pushToBoth sends rounds of close pushes, in which the replicas take turns to get the last.
func (s *stage) pushToBoth(replicas ...*harness.Replica) {
	apps := s.WatchApps()
	s.Apply(s.DeployingSet("deploy", harness.Directories(s.repository.URL, "apps/*"), s.sourceElsewhere()),
		harness.App("follower", "", harness.Source(s.repository.URL, "HEAD", "apps")))
	harness.Eventually(s.t, "Argo CD has seen each Application", func() bool {
		return apps.Has("commit-0") && apps.Get("follower").At(s.repository.Head())
	})
	r := &race{stage: s, random: rand.New(rand.NewPCG(1, 1))}
	trials, lost := harness.Size(s.t, "TRIALS", 4), 0
	for range trials {
		for range 3 {
			r.replicas = []*harness.Replica{replicas[r.commits%len(replicas)]}
			r.pause(500 * time.Millisecond)
			r.push()
		}
		if !harness.Within(patience, func() bool { return apps.Has(r.newest()) && apps.Get("follower").At(s.repository.Head()) }) {
			s.t.Logf("%s exists: %t; the follower: %+v", r.newest(), apps.Has(r.newest()), apps.Get("follower"))
			lost++
		}
	}
	expectNoLoss(s.t, lost, trials)
	s.expectWritesToEnd(replicas...)
}

func TestAnUpgradeOrRollbackFinishesAKilledReplicasMarker(t *testing.T) {
	t.Parallel()
	old, current := releases(t)
	cases := together{t: t}
	defer cases.Wait()
	for name, c := range map[string]struct {
		chart            string
		killed, survivor release
	}{
		"upgrade":  {current.chart, old, current},
		"rollback": {old.chart, release{current.binary, old.chart}, old},
	} {
		cases.run(name, func(t *testing.T) {
			s := newStage(t, harness.Manifest("apps", "old", "0"))
			s.install(c.chart)
			survivor := s.pod(c.survivor)
			s.pushInsideAReconcile(s.pod(c.killed), 3*time.Second, fate{befall: func(s *stage, replica *harness.Replica) {
				s.kill(replica)
				marker := s.Annotation(harness.SetKind, "deploy", harness.Owed)
				if t.Logf("left behind: %q", marker); marker == "" {
					t.Error("the replica left no marker")
				}
			}})
			s.expectWritesToEnd(survivor)
		})
	}
}

func (s *stage) expectWritesToEnd(replicas ...*harness.Replica) {
	writes := func() (sum float64) {
		for _, replica := range replicas {
			sum += replica.Metric("refnudge_refreshes_total")
		}
		return sum
	}
	// 0.1.0 claims a marker after 15 s, which could start another exchange.
	quiet := harness.Unchanged(20*time.Second, writes)
	if !harness.Within(patience, func() bool {
		time.Sleep(time.Second)
		return quiet() && s.Annotation(harness.SetKind, "deploy", harness.Owed) == ""
	}) {
		s.t.Errorf("the writes do not end; the set has %v", s.Get(harness.SetKind, "deploy").GetAnnotations())
	}
	s.t.Logf("%v writes", writes())
	for _, replica := range replicas {
		s.expectNoFailedWrite(replica)
	}
}
