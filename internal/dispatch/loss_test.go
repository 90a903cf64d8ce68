package dispatch_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
)

// These run seeded interleavings against the model, in simulated time.

const seeds = 40

func eachSeed(t *testing.T, name string, f fleet, scenario func(*testing.T, *argo)) {
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(name, " seed ", seed), func(t *testing.T) {
			simulate(t, seed, func(t *testing.T, c *cluster) { scenario(t, startArgo(c, f)) })
		})
	}
}

func TestTheModelLosesPushesThatAreWrittenOnce(t *testing.T) {
	setsLost, appsLost := 0, 0
	eachSeed(t, "", fleet{apps: 5, careless: true, reconcile: 500 * time.Millisecond}, func(_ *testing.T, a *argo) {
		for i := range 3 {
			time.Sleep(a.upTo(500 * time.Millisecond))
			a.commit()
			a.edit(a.set, func(s *stored) { s.annotations[argocd.SetRefreshAnnotation] = fmt.Sprint(i) })
			for _, key := range a.keys {
				a.edit(key, func(s *stored) { s.annotations[argocd.RefreshAnnotation] = "normal" })
			}
		}
		time.Sleep(time.Minute)
		setsLost += read(a.cluster, func() int { return min(1, a.head-a.rendered) })
		appsLost += min(1, a.behind())
	})
	if min(setsLost, appsLost) < seeds/5 {
		t.Errorf("the model lost only %d and %d of %d, so passing against it shows little", setsLost, appsLost, seeds)
	}
}

// unrest starts reconciles around a push: one that nobody can see, as a poll does,
// or those of an edit or of changing Applications.
func (a *argo) unrest() {
	switch a.upTo(3) {
	case 0:
		wake(a.setQueue)
	case 1:
		a.edit(a.set, func(s *stored) { s.edits++ })
	default:
		go func() {
			for range 8 {
				a.edit(a.keys[1], func(s *stored) { s.edits++ })
				time.Sleep(a.upTo(a.reconcile))
			}
		}()
	}
	time.Sleep(a.upTo(a.reconcile))
}

// The Applications read another repository here, so that nothing but the set's own
// sequence can bring it the commit.
func TestASetLosesNoPushWhateverElseHappens(t *testing.T) {
	for _, reconcile := range []time.Duration{500 * time.Millisecond, 3 * time.Second, 12 * time.Second} {
		eachSeed(t, reconcile.String(), fleet{apps: 2, appsURL: "https://git.example.com/acme/other", reconcile: reconcile}, func(t *testing.T, a *argo) {
			a.locked(func() { a.lostReplies = 0.2 })
			replicas := []*replica{a.startReplica(), a.startReplica()}
			a.unrest()
			for range 1 + a.upTo(3) {
				time.Sleep(a.upTo(500 * time.Millisecond))
				replicas[a.upTo(2)].deliverUntil200(a.commit())
			}
			if reconcile > time.Second {
				time.AfterFunc(a.upTo(8*reconcile), func() { wake(a.setQueue) })
			}
			for i := range 4 {
				time.Sleep(a.upTo(2 * reconcile))
				replicas[i%2].kill()
				replicas[i%2] = a.startReplica()
			}
			a.checkAtRest(t)
		})
	}
}

func TestWithThePolicyASetNeedsNoReplicaAfterThe200(t *testing.T) {
	eachSeed(t, "", fleet{apps: 2, appsURL: "https://git.example.com/acme/other", reconcile: 3 * time.Second}, func(t *testing.T, a *argo) {
		a.locked(func() { a.mutatingPolicy = true })
		doomed := a.startReplica()
		a.unrest()
		expect(t, "error", doomed.deliver(a.commit()).Unsafe, nil)
		doomed.kill()
		a.checkAtRest(t)
	})
}

func TestEveryApplicationGetsTheLastPushWhicheverReplicaDies(t *testing.T) {
	eachSeed(t, "", fleet{apps: 60, careless: true, reconcile: time.Second}, func(t *testing.T, a *argo) {
		a.locked(func() { a.lostReplies = 0.05 })
		replicas := []*replica{a.startReplica(), a.startReplica()}
		for i := range 5 {
			time.Sleep(a.upTo(2 * time.Second))
			receiver := a.upTo(2)
			replicas[receiver].deliverUntil200(a.commit(i * 10))
			if a.oneIn(2) {
				replicas[receiver].kill()
				replicas[receiver] = a.startReplica()
			}
		}
		a.checkAtRest(t)
	})
}

func TestDeliveriesMayComeOutOfOrder(t *testing.T) {
	eachSeed(t, "", fleet{apps: 50, careless: true}, func(t *testing.T, a *argo) {
		r, first, second := a.startReplica(), a.commit(1), a.commit(2)
		r.deliver(second)
		time.Sleep(a.upTo(10 * time.Second))
		r.deliver(first)
		a.checkAtRest(t)
		for _, key := range a.keys {
			expect(t, key.Name, r.reported(key).Step, "seen")
		}
	})
}

func TestAnOutageLosesNothing(t *testing.T) {
	eachSeed(t, "", fleet{apps: 3}, func(t *testing.T, a *argo) {
		r := a.startReplica()
		time.AfterFunc(a.upTo(2*time.Second), func() { a.locked(func() { a.down = true }) })
		for range 3 {
			time.Sleep(a.upTo(500 * time.Millisecond))
			r.deliver(a.commit())
		}
		time.Sleep(8 * time.Minute)
		a.locked(func() { a.down = false })
		a.checkAtRest(t)
	})
}

func TestAnOldPushThatIsTakenOverDoesNotReplaceANewerOne(t *testing.T) {
	withArgo(t, fleet{apps: 600, refresh: time.Second}, func(t *testing.T, a *argo, doomed *replica) {
		survivor := a.startReplica()
		doomed.deliver(a.commit())
		timeUntil(func() bool { return a.behind() < 50 })
		doomed.kill()
		// Nobody hears of this one, so the order of the other two is unknown.
		a.commit()
		survivor.deliver(a.commit())
		a.checkAtRest(t)
	})
}

func TestAMirrorThatCatchesUpToACommitThatNobodyNamedHasArrived(t *testing.T) {
	withArgo(t, fleet{apps: 50, url: mirror}, func(t *testing.T, a *argo, r *replica) {
		a.locked(func() { a.lagging, a.mutatingPolicy = true, true })
		r.deliver(a.commit(5))
		time.Sleep(10 * time.Second)
		a.locked(func() { a.lagging = false })
		a.commit()
		expectAtMost(t, "time for all", timeUntil(func() bool { return a.behind() == 0 }), 20*time.Second)
		a.checkAtRest(t)
	})
}
