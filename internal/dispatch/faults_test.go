package dispatch_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/dispatch"
	"github.com/refnudge/refnudge/internal/limits"
)

func isSick(key argocd.Key) bool { return strings.HasPrefix(key.Name, "sick") }

// addSick makes sets that each follow the repository that url names for them.
func (c *cluster) addSick(count int, url func(i int) string) {
	for i := range count {
		c.edit(setKey(fmt.Sprint("sick-", i)), func(s *stored) { s.spec = `"generators":[{"git":{"repoURL":"` + url(i) + `"}}]` })
	}
	time.Sleep(time.Second)
}

func TestWritesThatHangKeepNoHealthyOneWaiting(t *testing.T) {
	for name, url := range map[string]func(int) string{
		"one push":   func(int) string { return origin + "-sick" },
		"one apiece": func(i int) string { return fmt.Sprint(origin, "-", i) },
	} {
		for _, count := range []int{48, 480} {
			withOne(t, setKey("healthy"), gitSet, func(t *testing.T, c *cluster, r *replica) {
				c.locked(func() { c.hangs = isSick })
				c.addSick(count, url)
				for i := range count {
					go r.deliver(pushTo(url(i)))
				}
				for range 10 {
					time.Sleep(1100 * time.Millisecond)
					start, before := time.Now(), c.patchCount()
					expect(t, "error", r.deliver(pushTo(origin)).Unsafe, nil)
					expectAtMost(t, name+": the reply", time.Since(start), time.Second)
					timeUntil(func() bool { return c.patchCount() > before })
					expectAtMost(t, fmt.Sprint(name, ", ", count, ": the write"), time.Since(start), time.Second)
				}

				c.locked(func() { c.hangs = nil })
				time.Sleep(time.Minute)
				expect(t, "the last is written in the end", c.get(setKey(fmt.Sprint("sick-", count-1))).has(argocd.OwedAnnotation), true)
			})
		}
	}
}

func TestRefusedWritesAreRetriedSeldomGivenUpAndLeftAloneAtShutdown(t *testing.T) {
	for _, count := range []int{1000, 10_000} {
		start := func(c *cluster, r *replica) (requests func() int) {
			c.locked(func() { c.refuses = isSick })
			c.addSick(count, func(int) string { return origin + "-sick" })
			r.deliver(pushTo(origin + "-sick"))
			return func() int { return read(c, func() int { return c.requests }) }
		}
		withOne(t, setKey("healthy"), gitSet, func(t *testing.T, c *cluster, r *replica) {
			requests := start(c, r)
			time.Sleep(time.Minute)
			expectAtMost(t, "requests in the first minute", requests(), 3*count+100)
			expect(t, "a healthy one", r.deliver(pushTo(origin)).Steps[0], delivery.Stored)
			time.Sleep(time.Hour)
			last := r.reported(setKey("sick-0"))
			expect(t, last.Detail, last.Step == delivery.GaveUp && strings.Contains(last.Detail, "by a policy"), true)
		})
		withOne(t, setKey("healthy"), gitSet, func(t *testing.T, c *cluster, r *replica) {
			requests := start(c, r)
			// Until each has been refused once.
			time.Sleep(time.Duration(count) * 12 * time.Millisecond)
			c.locked(func() { c.noJournal = true })
			before := requests()
			expect(t, "the error counts them", strings.Contains(fmt.Sprint(r.Stop(context.Background())), fmt.Sprint(count, " refreshes")), true)
			// Two are for the journal, and sixteen retries may be under way.
			expectAtMost(t, "requests during shutdown", requests()-before, 2+16)
		})
	}
}

func TestCopiesOfALargePushShareTheirWorkAndKeepNoOtherPushOut(t *testing.T) {
	withArgo(t, fleet{apps: 2000}, func(t *testing.T, a *argo, r *replica) {
		var (
			copies  sync.WaitGroup
			started sync.Map
			waited  atomic.Int64
		)
		push := a.commit(1)
		for i := range 8000 {
			push.ID = fmt.Sprint(i)
			copied := push
			copies.Go(func() {
				if receipt := r.deliver(copied); !errors.Is(receipt.Unsafe, dispatch.ErrTooManyCopies) {
					expect(t, "error", receipt.Unsafe, nil)
					started.Store(receipt.ID, true)
					waited.Add(1)
				}
			})
		}
		expect(t, "a later push to the same repository", r.deliver(a.commit(2)).Unsafe, nil)
		copies.Wait()
		count := 0
		for range started.Range {
			count++
		}
		expectAtMost(t, "deliveries started", count, 3)
		expect(t, "copies that waited", int(waited.Load())-count, limits.WaitingCopies)
	})
}

func TestAFloodOfDifferentPushesIsRefusedForItsRepositoryAlone(t *testing.T) {
	withArgo(t, fleet{apps: 100}, func(t *testing.T, _ *argo, r *replica) {
		results := make(chan error, 2*limits.WaitingPerRepository)
		for i := range cap(results) {
			go func() { results <- r.deliver(pushOf(i + 1)).Unsafe }()
		}
		expect(t, "the first answer", errors.Is(<-results, dispatch.ErrOverloaded), true)
		expect(t, "another repository", r.deliver(pushTo(origin+"-other")).Unsafe, nil)
	})
}

func TestAWatchThatIsBehindAChangingStatusStopsNoWrite(t *testing.T) {
	for _, lag := range []time.Duration{time.Second, 10 * time.Second} {
		simulate(t, 1, func(t *testing.T, c *cluster) {
			a := startArgo(c, fleet{apps: 1})
			c.locked(func() { c.watchLag = lag })
			r := c.startReplica()
			go func() {
				for i := range 2000 {
					time.Sleep(20 * time.Millisecond)
					c.edit(a.keys[0], func(s *stored) { s.status = fmt.Sprintf(`"count":%d,`, i) })
				}
			}()
			time.Sleep(2 * lag)
			expect(t, "steps", fmt.Sprint(r.deliver(a.commit()).Steps), "[stored stored]")
			a.checkAtRest(t)
		})
	}
}

func TestApplicationsWhoseWritesFailDoNotStopTheFeed(t *testing.T) {
	withArgo(t, fleet{apps: 50}, func(t *testing.T, a *argo, r *replica) {
		for i := range 20 {
			a.edit(appKey(fmt.Sprint("a-sick-", i)), func(s *stored) { s.spec = gitSource(origin, "main", "x") })
		}
		a.locked(func() { a.fails = func(key argocd.Key) bool { return strings.Contains(key.Name, "sick") } })
		time.Sleep(time.Second)
		r.deliver(a.commit())
		expectAtMost(t, "time for the others", timeUntil(func() bool { return a.behind() == 0 }), 5*time.Second)
	})
}
