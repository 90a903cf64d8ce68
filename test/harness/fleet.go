package harness

import (
	"fmt"
	"maps"
	"strconv"
	"time"
)

// SelfSyncing is an Application's field for syncing by itself.
const SelfSyncing = "syncPolicy: {automated: {selfHeal: true, prune: true}}"

// Directories is a generator of the directories that match a glob, which polls once a day.
func Directories(url, glob string) string {
	return fmt.Sprintf(`{git: {repoURL: %q, revision: HEAD, directories: [{path: %q}], requeueAfterSeconds: 86400}}`, url, glob)
}

// DeployingSet is a set whose Applications are named after their directories, and
// deploy into the namespace. spec is their source, and any further fields.
func (n *Namespace) DeployingSet(name, generators, spec string) string {
	return setOf(name, generators, `name: "{{path.basename}}", labels: {group: "{{path[0]}}"}`,
		`project: default, destination: {server: "https://kubernetes.default.svc", namespace: `+n.Name+"}, "+spec)
}

// Manifest is the directory group/name, with a ConfigMap of that name and version.
func Manifest(group, name, version string) Files {
	return Files{group + "/" + name + "/configmap.yaml": fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {version: %q}\n", name, version)}
}

// RefreshSetUntil asks Argo CD for refreshes of a set, without refnudge, until one has worked.
func (n *Namespace) RefreshSetUntil(name string, done func() bool) {
	n.t.Helper()
	for attempt := range 5 {
		n.Patch(SetKind, name, fmt.Sprintf(`{"metadata":{"annotations":{%q:"%d"}}}`, SetRefresh, attempt))
		// In 2.12 a write makes the running reconcile fail, so a slow one needs ever more time.
		if Within(15*time.Second<<attempt, done) {
			return
		}
	}
	n.t.Fatalf("refreshing %s has no effect: %v", name, n.Get(SetKind, name).Object["status"])
}

// FleetSet is the name of a Fleet's set.
const FleetSet = "fleet"

// Fleet is one set that generates self-syncing Applications, with no path filters,
// from one Repository. Each deploys a ConfigMap of its own name.
type Fleet struct {
	Repository       *Repository
	Apps, ConfigMaps *Watch
	Size             int
	n                *Namespace
	changes          int
}

// Fleet makes an empty Fleet. Argo CD reads the repository at url: its own, or a Mirror's.
func (n *Namespace) Fleet(repository *Repository, url string) *Fleet {
	n.t.Helper()
	n.Apply(n.DeployingSet(FleetSet, Directories(url, "apps/*"), Source(url, "HEAD", "{{path}}")+", "+SelfSyncing))
	return &Fleet{Repository: repository, Apps: n.WatchApps(), ConfigMaps: n.WatchConfigMaps(), n: n}
}

// FleetApp names a Fleet's Application, so that names sort as positions do.
func FleetApp(position int) string { return fmt.Sprintf("app-%05d", position) }

// Add commits the directories that bring the fleet to a size.
func (f *Fleet) Add(size int) Delivery {
	files := Files{}
	for ; f.Size < size; f.Size++ {
		maps.Copy(files, Manifest("apps", FleetApp(f.Size), "0"))
	}
	return f.Repository.Commit(files)
}

// Deploy brings every Application to the newest commit, without refnudge.
func (f *Fleet) Deploy() {
	f.n.t.Helper()
	if exist := func() bool {
		return f.Apps.Has(FleetApp(f.Size-1)) && f.Apps.Count(func(Seen) bool { return true }) == f.Size
	}; !exist() {
		f.n.RefreshSetUntil(FleetSet, exist)
	}
	unsynced := func() int {
		return f.Apps.Count(func(app Seen) bool {
			return app.Status.Sync.Status != "Synced" || app.Status.OperationState.Phase != "Succeeded"
		})
	}
	if left := countDown(unsynced, 2*time.Minute); left > 0 {
		f.n.t.Fatalf("%d Applications do not sync", left)
	}
	for attempt := range 5 {
		for _, name := range f.Apps.Names(func(app Seen) bool { return app.Asked() || !app.At(f.Repository.Head()) }) {
			f.n.Patch(AppKind, name, fmt.Sprintf(`{"metadata":{"annotations":{%q:"%d"}}}`, Refresh, attempt))
		}
		if f.LeftBehind(10*time.Second) == 0 {
			f.AwaitQuiet()
			return
		}
	}
	f.n.t.Fatalf("refreshing the Applications has no effect")
}

// AwaitQuiet waits until Argo CD has stopped asking Git.
func (f *Fleet) AwaitQuiet() {
	f.n.t.Helper()
	if !Within(10*time.Minute, Unchanged(2*time.Second, f.Repository.Requests)) {
		f.n.t.Fatalf("the requests to Git do not end")
	}
}

// Change commits a new version of one Application's ConfigMap. live reports whether the cluster has it.
func (f *Fleet) Change(position int) (push Delivery, live func() bool) {
	f.changes++
	name, version := FleetApp(position), strconv.Itoa(f.changes)
	return f.Repository.Commit(Manifest("apps", name, version)), func() bool { return f.ConfigMaps.Get(name).Data["version"] == version }
}

// LeftBehind waits until every Application is at the newest commit and has no
// refresh annotation. It counts the others once patience has passed without progress.
func (f *Fleet) LeftBehind(patience time.Duration) int {
	head := f.Repository.Head()
	return countDown(func() int {
		return f.Size - f.Apps.Count(func(app Seen) bool { return app.At(head) && !app.Asked() })
	}, patience)
}

// countDown waits until left returns 0, or has not reached a new low for a while.
func countDown(left func() int, patience time.Duration) int {
	lowest := left()
	stalled := Unchanged(patience, func() int { return lowest })
	Within(30*time.Minute, func() bool {
		lowest = min(lowest, left())
		return lowest == 0 || stalled()
	})
	if lowest == 0 {
		return 0
	}
	return left()
}
