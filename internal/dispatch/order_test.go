package dispatch_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/limits"
)

func withArgo(t *testing.T, f fleet, scenario func(*testing.T, *argo, *replica)) {
	simulate(t, 1, func(t *testing.T, c *cluster) {
		a := startArgo(c, f)
		scenario(t, a, a.startReplica())
	})
}

func (a *argo) refreshes() []argocd.Key {
	return read(a.cluster, func() []argocd.Key { return slices.Clone(a.refreshed) })
}

func (a *argo) isLive(app int) func() bool {
	return func() bool {
		object := a.get(a.keys[app])
		return object.sync == "Synced" && object.revision == hash(read(a.cluster, func() int { return a.head }))
	}
}

func TestTheChangedApplicationSyncsBeforeAnyOtherIsAsked(t *testing.T) {
	withArgo(t, fleet{apps: 300}, func(t *testing.T, a *argo, r *replica) {
		expect(t, "error", r.deliver(a.commit(250)).Unsafe, nil)
		expect(t, "journal writes", read(a.cluster, func() int { return a.journalWrites }), 1)
		expectAtMost(t, "time to live", timeUntil(a.isLive(250)), 1100*time.Millisecond)
		expect(t, "the first", a.refreshes()[0], a.keys[250])
		expect(t, "the set before it", read(a.cluster, func() argocd.Key { return a.patches[0] }), a.set)
		expectAtMost(t, "refreshes by then", len(a.refreshes()), 1)

		time.Sleep(3 * time.Second)
		r.deliver(a.commit(299))
		expectAtMost(t, "time to live, beside the rest of the first push", timeUntil(a.isLive(299)), 1700*time.Millisecond)
		a.checkAtRest(t)
		expectAtMost(t, "refreshes for both pushes", len(a.refreshes()), 500)
		expectAtMost(t, "Argo CD's queue", read(a.cluster, func() int { return a.longestQueue }), 40)
	})
}

func TestChangedApplicationsBeyondTheFirstFewStillGoBeforeTheRest(t *testing.T) {
	withArgo(t, fleet{apps: 200}, func(t *testing.T, a *argo, r *replica) {
		var changed []int
		for i := range 80 {
			changed = append(changed, 120+i)
		}
		push := a.commit(changed...)
		push.AllFiles = false
		r.deliver(push)
		expect(t, "written at once, with the set", a.patchCount(), limits.WrittenAtOnce+1)
		a.checkAtRest(t)
		for _, key := range a.refreshes()[:70] {
			expect(t, key.Name+" is a changed one", key.Name >= "app-0120", true)
		}
	})
}

func TestTheFeedFindsTheControllersCapacity(t *testing.T) {
	withArgo(t, fleet{apps: 1500, workers: 150, refresh: time.Second}, func(t *testing.T, a *argo, r *replica) {
		r.deliver(a.commit(7))
		expectAtMost(t, "time for all", timeUntil(func() bool { return a.behind() == 0 }), 18*time.Second)
		expect(t, "refreshes", len(a.refreshes()), 1500)
	})
}

func TestOneThatReachesTheCommitWhileItWaitsNeedsNoWrite(t *testing.T) {
	withArgo(t, fleet{apps: 100}, func(t *testing.T, a *argo, r *replica) {
		r.deliver(a.commit(0))
		a.edit(a.keys[50], func(s *stored) { s.revision = hash(1) })
		a.checkAtRest(t)
		expect(t, "refreshed", slices.Contains(a.refreshes(), a.keys[50]), false)
		expect(t, "step", r.reported(a.keys[50]).Step, delivery.Seen)
	})
}

func TestOnesThatAreNeverPickedUpGiveTheirPlacesBack(t *testing.T) {
	withArgo(t, fleet{apps: 50}, func(t *testing.T, a *argo, r *replica) {
		for i := range 20 {
			// The model's controller does not know these, which sort first.
			a.edit(appKey(fmt.Sprint("abandoned-", i)), func(s *stored) { s.spec, s.revision = gitSource(origin, "main", "x"), hash(0) })
		}
		time.Sleep(time.Second)
		r.deliver(a.commit())
		expectAtMost(t, "time for the others", timeUntil(func() bool { return a.behind() == 0 }), 15*time.Second)
		time.Sleep(10 * time.Minute)
		last := r.reported(appKey("abandoned-0"))
		expect(t, "step", last.Step, delivery.GaveUp)
		expect(t, last.Detail, strings.Contains(last.Detail, "controller running"), true)
		expect(t, "pages left in the journal", read(a.cluster, func() int { return len(a.journal) }), 0)
	})
}

func TestALaggingMirrorCostsAFewProbesAndThenItsSetIsAskedAgain(t *testing.T) {
	withArgo(t, fleet{apps: 200, url: mirror}, func(t *testing.T, a *argo, r *replica) {
		// With the policy the set's own sequence is over long before the mirror has the commit.
		a.locked(func() { a.lagging, a.mutatingPolicy = true, true })
		r.deliver(a.commit(5))
		time.Sleep(2 * time.Minute)
		expectAtMost(t, "refreshes while it lags", len(a.refreshes()), 20)
		a.locked(func() { a.lagging, a.visible = false, a.head })
		a.checkAtRest(t)
	})
}

func TestAMirrorThatNeverCatchesUpIsGivenUpAloudAndNoMatchIsDropped(t *testing.T) {
	withArgo(t, fleet{apps: 60, url: mirror}, func(t *testing.T, a *argo, r *replica) {
		a.locked(func() { a.lagging = true })
		r.deliver(a.commit(5))
		time.Sleep(10 * time.Minute)
		expectAtMost(t, "refreshes", len(a.refreshes()), 100)
		for _, key := range a.keys {
			expect(t, key.Name, r.reported(key).Step, delivery.GaveUp)
			expect(t, key.Name+" was asked", slices.Contains(a.refreshes(), key), true)
		}
	})
}

func TestARollingSyncGoesInStepOrderEvenIfALaterStepChanged(t *testing.T) {
	for _, apps := range []int{9, 90} {
		withArgo(t, fleet{apps: apps, careless: true}, func(t *testing.T, a *argo, r *replica) {
			step := func(key argocd.Key) int { return 3 - slices.Index(a.keys, key)%3 }
			var listed []string
			for _, key := range a.keys {
				listed = append(listed, fmt.Sprintf(`{"application":%q,"step":"%d"}`, key.Name, step(key)))
			}
			a.edit(a.set, func(s *stored) { s.status = `"applicationStatus":[` + strings.Join(listed, ",") + `],` })
			time.Sleep(time.Second)
			r.deliver(a.commit(0))
			a.checkAtRest(t)
			expect(t, "in step order", slices.IsSortedFunc(a.refreshes(), func(x, y argocd.Key) int { return step(x) - step(y) }), true)
		})
	}
}

func TestALargePushHoldsUpNoSmallOne(t *testing.T) {
	withArgo(t, fleet{apps: 1}, func(t *testing.T, a *argo, r *replica) {
		for i := range 2000 {
			a.edit(setKey(fmt.Sprint(i)), func(s *stored) { s.spec = `"generators":[{"git":{"repoURL":"` + origin + `-wide"}}]` })
		}
		time.Sleep(time.Second)
		expect(t, "error", r.deliver(pushTo(origin+"-wide")).Unsafe, nil)
		expectAtMost(t, "paced", a.patchCount(), 200+120)

		start := time.Now()
		expect(t, "steps", fmt.Sprint(r.deliver(a.commit()).Steps), "[stored stored]")
		expectAtMost(t, "the small push's reply", time.Since(start), 100*time.Millisecond)
	})
}
