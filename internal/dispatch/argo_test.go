package dispatch_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/repo"
)

const origin, mirror = "https://git.example.com/acme/deploy", "https://mirror.example.com/acme/deploy"

func hash(commit int) string { return fmt.Sprintf("%08x%032d", commit+1, 0) }

func gitSource(url, revision, path string) string {
	return fmt.Sprintf(`"source":{"repoURL":%q,"targetRevision":%q,"path":%q},"syncPolicy":{"automated":{}}`, url, revision, path)
}

// fleet is what a test asks of the model.
type fleet struct {
	apps int
	// url is where the objects read the repository, and appsURL where the Applications do if elsewhere.
	url, appsURL string
	// reconcile is the set's time, and refresh an Application's.
	reconcile, refresh time.Duration
	workers            int
	// careless makes one request in ten vanish unserved, and one stand unnoticed.
	careless bool
}

// argo models Argo CD's two controllers for one set, its Applications, and the
// repository that they follow. The cluster's lock guards it.
type argo struct {
	*cluster
	fleet
	set  argocd.Key
	keys []argocd.Key

	// head is the latest commit, visible what the objects' URL serves, and cached
	// what the repo-server remembers for the set.
	head, visible, cached int
	lagging               bool
	// rendered is the commit that the set was last reconciled at.
	rendered     int
	reconciles   int
	setQueue     chan struct{}
	appQueue     chan argocd.Key
	queued       map[argocd.Key]bool
	longestQueue int
	// refreshed are the Applications in the order that they read Git.
	refreshed []argocd.Key
}

func startArgo(c *cluster, f fleet) *argo {
	f.workers, f.refresh, f.reconcile = max(f.workers, 20), max(f.refresh, 400*time.Millisecond), max(f.reconcile, 100*time.Millisecond)
	if f.url == "" {
		f.url = origin
	}
	if f.appsURL == "" {
		f.appsURL = f.url
	}
	a := &argo{cluster: c, fleet: f, set: setKey("set"), setQueue: make(chan struct{}, 1), appQueue: make(chan argocd.Key, f.apps), queued: map[argocd.Key]bool{}}
	c.edit(a.set, func(s *stored) {
		s.spec = fmt.Sprintf(`"generators":[{"git":{"repoURL":%q,"revision":"main"}}]`, f.url)
	})
	for i := range f.apps {
		a.keys = append(a.keys, appKey(fmt.Sprintf("app-%04d", i)))
		c.edit(a.keys[i], func(s *stored) {
			s.owner, s.spec, s.revision, s.sync = a.set.Name, gitSource(f.appsURL, "main", s.key.Name), hash(0), "Synced"
		})
	}

	go serve(c.ctx, a.setQueue, a.reconcileSet)
	for range f.workers {
		go a.work()
	}
	c.locked(func() {
		c.watch(c.ctx, argocd.ApplicationSet, func(before, after stored) {
			removal := before.has(argocd.SetRefreshAnnotation) && !after.has(argocd.SetRefreshAnnotation)
			if before.edits != after.edits || (!removal && !maps.Equal(before.annotations, after.annotations)) {
				wake(a.setQueue)
			}
		})
		c.watch(c.ctx, argocd.Application, func(before, after stored) {
			// With progressive syncs, a change of status counts too.
			if after.owner != "" && (before.edits != after.edits || before.sync != after.sync || !maps.Equal(before.annotations, after.annotations)) {
				wake(a.setQueue)
			}
			if after.has(argocd.RefreshAnnotation) && slices.Contains(a.keys, after.key) && !a.slips() {
				a.enqueue(after.key)
			}
		})
	})
	return a
}

func (a *argo) slips() bool { return a.careless && a.oneIn(10) }

// reconcileSet looks at the annotation only as it starts, and removes it as it
// ends, whoever wrote it in between.
func (a *argo) reconcileSet() {
	commit := read(a.cluster, func() int {
		if a.reconciles++; a.objects[a.set].has(argocd.SetRefreshAnnotation) {
			a.cached = a.visible
		}
		return a.cached
	})
	time.Sleep(a.reconcile + a.upTo(a.reconcile/4))
	if read(a.cluster, func() bool { return a.rendered != commit }) && a.apps > 0 {
		a.edit(a.keys[0], func(s *stored) { s.edits++ })
	}
	a.locked(func() { a.rendered = commit })
	a.unannotate(a.set, argocd.SetRefreshAnnotation)
}

func (a *argo) enqueue(key argocd.Key) {
	a.locked(func() {
		if !a.queued[key] {
			a.queued[key] = true
			a.appQueue <- key
			a.longestQueue = max(a.longestQueue, len(a.appQueue))
		}
	})
}

// work is the application controller up to 3.5, which loses any second request.
func (a *argo) work() {
	for {
		select {
		case <-a.ctx.Done():
			return
		case key := <-a.appQueue:
			if a.get(key).has(argocd.RefreshAnnotation) && !a.slips() {
				a.compare(key)
			}
			a.locked(func() {
				a.queued[key] = false
				a.store(key, func(s *stored) { delete(s.annotations, argocd.RefreshAnnotation) })
			})
		}
	}
}

func (a *argo) compare(key argocd.Key) {
	commit := read(a.cluster, func() int {
		a.refreshed = append(a.refreshed, key)
		return a.visible
	})
	time.Sleep(a.refresh*9/10 + a.upTo(a.refresh/5))
	a.edit(key, func(s *stored) {
		delete(s.annotations, argocd.RefreshAnnotation)
		if s.revision != hash(commit) {
			s.revision, s.sync = hash(commit), "OutOfSync"
		}
	})
	time.AfterFunc(500*time.Millisecond, func() { a.edit(key, func(s *stored) { s.sync = "Synced" }) })
}

// commit moves the branch, and returns the push, which lists the directories of some Applications.
func (a *argo) commit(changed ...int) event.Event {
	head := read(a.cluster, func() int {
		if a.head++; !a.lagging {
			a.visible = a.head
		}
		return a.head
	})
	id, _ := repo.Parse(origin)
	push := event.Event{Kind: event.Push, Repos: []repo.ID{id}, DefaultBranch: "main", AllFiles: len(changed) > 0,
		Refs: []event.Ref{{Type: event.Branch, Name: "main", Before: hash(head - 1), After: hash(head)}}}
	for _, i := range changed {
		push.Files = append(push.Files, a.keys[i].Name+"/values.yaml")
	}
	return push
}

// behind counts the Applications that are not at the latest commit.
func (a *argo) behind() (count int) {
	a.locked(func() {
		for _, key := range a.keys {
			if a.appsURL == a.url && a.objects[key].revision != hash(a.head) {
				count++
			}
		}
	})
	return count
}

// timeUntil returns how long a condition takes to hold, or a minute.
func timeUntil(condition func() bool) time.Duration {
	start := time.Now()
	for !condition() && time.Since(start) < time.Minute {
		time.Sleep(20 * time.Millisecond)
	}
	return time.Since(start)
}

// checkAtRest waits out every timer, and checks that the last commit took effect.
func (a *argo) checkAtRest(t *testing.T) {
	t.Helper()
	time.Sleep(7 * time.Minute)
	patches := a.patchCount()
	time.Sleep(2 * time.Minute)
	expect(t, "writes after coming to rest", a.patchCount()-patches, 0)
	expect(t, "Applications left behind", a.behind(), 0)
	a.locked(func() {
		expect(t, "the set's commit", a.rendered, a.head)
		expect(t, "pages left in the journal", len(a.journal), 0)
		for key, object := range a.objects {
			expect(t, "annotations left on "+key.Name, len(object.annotations), 0)
		}
	})
}

func expect[Value comparable](t *testing.T, what string, got, want Value) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectAtMost[Number int | time.Duration](t *testing.T, what string, got, limit Number) {
	t.Helper()
	if got > limit {
		t.Errorf("%s: got %v, want at most %v", what, got, limit)
	}
}
