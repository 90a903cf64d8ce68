package argocd

import (
	"context"
	"sync"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/metrics"
)

// Why a Watcher is not ready. The values are stable.
const (
	syncing     = "syncing"
	unreachable = "cluster_unreachable"
	forbidden   = "forbidden"
	noCRDs      = "no_crds"
	throttled   = "throttled"
	watchFailed = "watch_failed"
)

// Watcher keeps a Cache equal to the cluster.
type Watcher struct {
	feeds []*feed
	ready atomic.Bool
}

// WatchOptions say what to watch, and where to put it.
type WatchOptions struct {
	Namespaces Namespaces
	// ReadOnlyApplications are still watched where that is allowed, because their
	// changes can swallow the refresh of the set that owns them.
	ReadOnlyApplications bool
	Cache                *Cache
	Metrics              *metrics.Metrics
	Log                  *zap.Logger
}

// NewWatcher prepares one watch for each kind and scope.
func NewWatcher(client *Client, options WatchOptions) *Watcher {
	watcher := &Watcher{}
	for _, kind := range Kinds() {
		for _, scope := range options.Namespaces.scopes() {
			watcher.feeds = append(watcher.feeds, newFeed(client, kind, scope, options))
		}
	}
	return watcher
}

// Run watches until ctx ends, retrying whatever fails.
func (w *Watcher) Run(ctx context.Context) {
	var feeds sync.WaitGroup
	for _, feed := range w.feeds {
		feeds.Go(func() { feed.run(ctx) })
	}
	feeds.Wait()
}

// Unready returns a reason code until the first sync, and nothing ever after:
// in an outage every replica would otherwise leave the balancer at once.
func (w *Watcher) Unready() string {
	if w.ready.Load() {
		return ""
	}
	reason := noCRDs
	for _, feed := range w.feeds {
		switch status := feed.health.unready(); {
		case status == noCRDs, feed.optional && status == forbidden:
		case status != "":
			return status
		case !feed.optional:
			reason = ""
		}
	}
	if reason == "" {
		w.ready.Store(true)
	}
	return reason
}
