package dispatch_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

// These have no Argo CD, unless the test plays it.

// pushTo names no commit.
func pushTo(url string) event.Event {
	id, _ := repo.Parse(url)
	return event.Event{Kind: event.Push, Repos: []repo.ID{id}, Refs: []event.Ref{event.ParseRef("refs/heads/main")}}
}

func pushOf(commit int) event.Event {
	push := pushTo(origin)
	push.Refs[0].Before, push.Refs[0].After = hash(commit-1), hash(commit)
	return push
}

func withOne(t *testing.T, key argocd.Key, spec string, scenario func(*testing.T, *cluster, *replica)) {
	simulate(t, 1, func(t *testing.T, c *cluster) {
		c.edit(key, func(s *stored) { s.spec, s.revision = spec, hash(0) })
		scenario(t, c, c.startReplica())
	})
}

const gitSet = `"generators":[{"git":{"repoURL":"` + origin + `"}}]`

// take plays a controller that serves a request, and lets refnudge answer.
func (c *cluster) take(key argocd.Key, change func(*stored)) {
	c.edit(key, func(s *stored) {
		delete(s.annotations, argocd.RefreshAnnotation)
		delete(s.annotations, argocd.SetRefreshAnnotation)
		change(s)
	})
	time.Sleep(2 * time.Second)
}

func unchanged(*stored) {}

func TestABurstMergesIntoAWriteASecond(t *testing.T) {
	withOne(t, setKey("s"), gitSet, func(t *testing.T, c *cluster, r *replica) {
		var lastPush int
		for range 300 {
			time.Sleep(10 * time.Millisecond)
			lastPush = c.get(setKey("s")).version
			expect(t, "error", r.deliver(pushTo(origin)).Unsafe, nil)
		}
		time.Sleep(time.Hour)
		expectAtMost(t, "writes, with Argo CD down", c.patchCount(), 5)
		expectAtMost(t, "journal writes", read(c, func() int { return c.journalWrites }), 5)
		expect(t, "a write followed the last push", c.get(setKey("s")).version > lastPush, true)
	})
}

func TestALonePushCostsASetThreeReconcilesOrTwoWithThePolicy(t *testing.T) {
	for policy, want := range map[bool]int{false: 3, true: 2} {
		withArgo(t, fleet{}, func(t *testing.T, a *argo, r *replica) {
			a.locked(func() { a.mutatingPolicy = policy })
			a.startReplica()
			r.deliver(a.commit())
			a.checkAtRest(t)
			expect(t, "reconciles", read(a.cluster, func() int { return a.reconciles }), want)
			expect(t, "journal writes", read(a.cluster, func() int { return a.journalWrites }), 0)
			expect(t, "step", r.reported(a.set).Step, delivery.Seen)
		})
	}
}

func TestAMarkerOfFormat1IsARefreshThatIsOwed(t *testing.T) {
	simulate(t, 1, func(t *testing.T, c *cluster) {
		a := startArgo(c, fleet{})
		a.commit()
		a.edit(a.set, func(s *stored) { s.annotations[argocd.OwedAnnotation] = "Q7XJ3M5KZ2V6NLWD4RPHAYEBTC" })
		a.startReplica()
		a.checkAtRest(t)
	})
}

func TestApplicationsThatNeverRestEndTheSequenceAllTheSame(t *testing.T) {
	withArgo(t, fleet{apps: 2, appsURL: origin + "-other"}, func(t *testing.T, a *argo, r *replica) {
		r.deliver(a.commit())
		for range 1000 {
			time.Sleep(300 * time.Millisecond)
			a.edit(a.keys[1], func(s *stored) { s.edits++ })
		}
		expect(t, "marked", a.get(a.set).has(argocd.OwedAnnotation), false)
		expect(t, "writes", a.patchCount(), 4)
	})
}

func TestASetWithoutGitGetsOneChangingWriteAndNoMarker(t *testing.T) {
	key := setKey("s")
	withOne(t, key, `"generators":[{"plugin":{}}]`, func(t *testing.T, c *cluster, r *replica) {
		for range 3 {
			before := c.get(key).version
			expect(t, "step", r.deliver(pushTo(origin)).Steps[0], delivery.Stored)
			expect(t, "changed before the reply", c.get(key).version > before, true)
			expect(t, "marked", c.get(key).has(argocd.OwedAnnotation), false)
			time.Sleep(time.Second)
		}
		c.take(key, unchanged)
		time.Sleep(time.Hour)
		expect(t, "writes", c.patchCount(), 3)
	})
}

func TestASetsErrorCountsOnlyOnceItStands(t *testing.T) {
	const failing = `"conditions":[{"type":"ErrorOccurred","status":"True","message":"no such branch"}],`
	key := setKey("s")
	withOne(t, key, `"generators":[{"plugin":{}}]`, func(t *testing.T, c *cluster, r *replica) {
		r.deliver(pushTo(origin))
		c.edit(key, func(s *stored) { s.status = failing })
		time.Sleep(time.Minute)
		expect(t, "an error that keeps the annotation", r.reported(key).Detail, "ErrorOccurred: no such branch")

		r.deliver(pushTo(origin))
		time.Sleep(time.Minute)
		expect(t, "an old error, and no answer", r.reported(key).Step, delivery.Stored)
		c.take(key, unchanged)
		c.take(key, func(s *stored) { s.status = "" })
		expect(t, "an old error that clears after the removal", r.reported(key).Step, delivery.Seen)
	})
}

func TestAPendingHardRefreshIsRemindedOfAndFollowedButNeverReplaced(t *testing.T) {
	for name, lag := range map[string]time.Duration{"seen by the watch": time.Second, "not seen yet": 0} {
		t.Run(name, func(t *testing.T) {
			key := appKey("a")
			withOne(t, key, gitSource(origin, "main", "."), func(t *testing.T, c *cluster, r *replica) {
				c.edit(key, func(s *stored) { s.annotations[argocd.RefreshAnnotation] = "hard" })
				time.Sleep(lag)
				before := c.get(key).version
				expect(t, "error", r.deliver(pushTo(origin)).Unsafe, nil)
				time.Sleep(time.Minute)
				expect(t, "annotations", fmt.Sprint(c.get(key).annotations), "map["+argocd.RefreshAnnotation+":hard]")
				expect(t, "changed, to wake the controller", c.get(key).version > before, true)

				c.take(key, unchanged)
				expect(t, "the follow-up", c.get(key).annotations[argocd.RefreshAnnotation], "normal")
			})
		})
	}
}

func TestWhatEndsAnApplicationsRefresh(t *testing.T) {
	const broken = `"conditions":[{"type":"ComparisonError","message":"bad YAML"}],`
	at := func(commit int) func(*stored) { return func(s *stored) { s.revision = hash(commit) } }
	tag := pushOf(5)
	tag.Refs[0].Type, tag.Refs[0].Name = event.Tag, "1.2.0"
	for name, c := range map[string]struct {
		revision string
		push     event.Event
		result   func(*stored)
		want     delivery.Step
	}{
		"the commit":                        {"main", pushOf(1), at(1), delivery.Seen},
		"a commit that no delivery named":   {"main", pushOf(1), at(9), delivery.Seen},
		"an error":                          {"main", pushOf(1), func(s *stored) { s.status = broken }, delivery.Failed},
		"not a revision that stays":         {"main", pushOf(5), unchanged, delivery.Stored},
		"not a move to the commit before":   {"main", pushOf(5), at(4), delivery.Stored},
		"the removal, with no commit":       {"main", pushTo(origin), unchanged, delivery.Seen},
		"the removal, under a range":        {"1.x", tag, unchanged, delivery.Seen},
		"the removal, if HEAD is a guess":   {"HEAD", pushOf(5), unchanged, delivery.Seen},
		"not if it shows where HEAD was":    {"HEAD", pushOf(1), unchanged, delivery.Stored},
		"being told to skip its reconciles": {"main", pushOf(1), func(s *stored) { s.annotations[skipReconcile] = "true" }, delivery.Skipped},
	} {
		t.Run(name, func(t *testing.T) {
			withOne(t, appKey("a"), gitSource(origin, c.revision, "."), func(t *testing.T, cluster *cluster, r *replica) {
				r.deliver(c.push)
				cluster.take(appKey("a"), c.result)
				expect(t, "step", r.reported(appKey("a")).Step, c.want)
				expect(t, "asked again", cluster.patchCount() > 1, c.want == delivery.Stored)
			})
		})
	}
}

func TestAForcePushBackIsNotTakenForALaterCommit(t *testing.T) {
	key := appKey("a")
	withOne(t, key, gitSource(origin, "main", "."), func(t *testing.T, c *cluster, r *replica) {
		r.deliver(pushOf(1))
		c.take(key, func(s *stored) { s.revision = hash(1) })
		back := pushOf(1)
		back.Refs[0].Before, back.Refs[0].After = hash(1), hash(0)
		r.deliver(back)
		c.take(key, unchanged)
		expect(t, "asked again", c.get(key).has(argocd.RefreshAnnotation), true)
	})
}

func TestARunningHydrationHoldsBackOnlyTheNextHydration(t *testing.T) {
	key := appKey("a")
	spec := `"sourceHydrator":{"drySource":{"repoURL":"` + origin + `","targetRevision":"main"},"syncSource":{"repoURL":"` + origin + `-wet","targetBranch":"main"}}`
	withOne(t, key, spec, func(t *testing.T, c *cluster, r *replica) {
		c.take(key, func(s *stored) { s.status = `"sourceHydrator":{"currentOperation":{"phase":"Hydrating"}},` })
		expect(t, "a dry push", r.deliver(pushTo(origin)).Steps[0], delivery.Waiting)
		wet := pushOf(1)
		wet.Repos = pushTo(origin + "-wet").Repos
		expect(t, "a sync push", r.deliver(wet).Steps[0], delivery.Stored)
		expect(t, "hydrate", c.get(key).has(argocd.HydrateAnnotation), false)

		c.take(key, func(s *stored) { s.status, s.revision = "", hash(1) })
		expect(t, "annotations", fmt.Sprint(c.get(key).annotations), "map["+argocd.HydrateAnnotation+":normal "+argocd.RefreshAnnotation+":normal]")
	})
}

func TestADeletedObjectIsGone(t *testing.T) {
	withOne(t, setKey("s"), gitSet, func(t *testing.T, c *cluster, r *replica) {
		c.locked(func() { delete(c.objects, setKey("s")) })
		expect(t, "step", r.deliver(pushTo(origin)).Steps[0], delivery.Gone)
	})
}

func TestAnotherReplicaTakesOverWithin30Seconds(t *testing.T) {
	for name, c := range map[string]struct {
		end    func(*replica)
		within time.Duration
	}{
		"killed":  {func(*replica) {}, 30 * time.Second},
		"stopped": {func(r *replica) { expect(t, "error", r.Stop(context.Background()), nil) }, 8 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			withArgo(t, fleet{apps: 50}, func(t *testing.T, a *argo, doomed *replica) {
				a.startReplica()
				doomed.deliver(a.commit(3))
				c.end(doomed)
				doomed.kill()
				expectAtMost(t, "time for all", timeUntil(func() bool { return a.behind() == 0 }), c.within)
				a.checkAtRest(t)
				expect(t, "refreshes", len(a.refreshes()) <= 51, true)
			})
		})
	}
}

func TestALivingReplicaKeepsItsWork(t *testing.T) {
	withOne(t, appKey("a"), gitSource(origin, "main", "."), func(t *testing.T, c *cluster, r *replica) {
		other := c.startReplica()
		r.deliver(pushOf(1))
		time.Sleep(3 * time.Minute)
		expect(t, "the other's step", other.reported(appKey("a")).Step, "")
	})
}

func TestWithNoJournalNothingIsHeldBackAndTheSenderIsTold(t *testing.T) {
	withArgo(t, fleet{apps: 100, refresh: time.Minute}, func(t *testing.T, a *argo, r *replica) {
		a.locked(func() { a.noJournal = true })
		expect(t, "error", fmt.Sprint(r.deliver(a.commit(3)).Unsafe), "forbidden")
		time.Sleep(time.Second)
		expect(t, "all written", a.patchCount() > 100, true)
	})
	withOne(t, setKey("s"), gitSet, func(t *testing.T, c *cluster, r *replica) {
		c.locked(func() { c.noJournal = true })
		for range 2 {
			expect(t, "a set needs none", r.deliver(pushTo(origin)).Unsafe, nil)
		}
	})
}

func TestStoppingWithNoJournalWritesWhatIsOwedOrFails(t *testing.T) {
	stop := func(r *replica) error {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		return r.Stop(ctx)
	}
	withArgo(t, fleet{apps: 100, refresh: time.Minute}, func(t *testing.T, a *argo, r *replica) {
		r.deliver(a.commit(3))
		a.locked(func() { a.noJournal = true })
		expect(t, "error", stop(r), nil)
		expect(t, "all written", a.patchCount() > 100, true)
	})
	withOne(t, setKey("s"), gitSet, func(t *testing.T, c *cluster, r *replica) {
		c.locked(func() { c.down = true })
		r.deliver(pushTo(origin))
		expect(t, "in an outage", strings.Contains(fmt.Sprint(stop(r)), "1 refreshes"), true)
	})
}
