package main

import (
	"strings"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/config"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/dispatch"
	"github.com/refnudge/refnudge/internal/forward"
	"github.com/refnudge/refnudge/internal/journal"
	"github.com/refnudge/refnudge/internal/progress"
	"github.com/refnudge/refnudge/internal/refresh"
)

// useCluster wires the parts that need Kubernetes.
func (s *service) useCluster() error {
	cluster, err := s.connectToArgoCD()
	if err != nil {
		return err
	}
	client, dispatcher := argocd.NewClient(cluster), s.parts.Dispatcher
	watcher := argocd.NewWatcher(client, argocd.WatchOptions{
		Namespaces: s.namespaces, ReadOnlyApplications: !s.Applications,
		Cache: s.cache, Metrics: s.parts.Metrics, Log: s.parts.Log,
	})
	count := dispatch.Count(s.parts.Metrics, sampled(s.parts.Log))
	dispatcher.Refresher = refresh.New(refresh.Options{
		API: client, Cache: s.cache, WritesPerSecond: s.WritesPerSecond, Metrics: s.parts.Metrics, Log: sampled(s.parts.Log),
		Report: func(t delivery.Transition) {
			count(t)
			s.parts.History.Note(t)
		},
	})
	dispatcher.Journal = journal.New(journal.Options{
		Store: cluster.ConfigMap(s.Journal), Replica: s.replica, Ready: func() bool { return watcher.Unready() == "" },
		Resume: dispatcher.Resume, Learn: dispatcher.Refresher.Learn, Metrics: s.parts.Metrics, Log: s.parts.Log,
	})
	dispatcher.Forwarder = forward.New(forward.Options{
		Metrics: s.parts.Metrics,
		Targets: func() []config.Target { return s.targets() }, Aliases: s.aliases, Journal: dispatcher.Journal, Log: sampled(s.parts.Log),
	})
	s.cache.Notify(dispatcher.Refresher.Observe, s.parts.History.Observe)
	s.parts.Progress = &progress.Reporter{
		Index: s.index, Cache: s.cache, Order: dispatcher.Refresher.Order, Finished: dispatcher.Journal.Finished, Forwarded: dispatcher.Forwarder.Report,
	}

	s.namespace = cluster.Namespace
	s.source = "watching " + strings.Join(s.namespaces, ", ")
	s.parts.Unsynced = watcher.Unready
	s.tasks = append(s.tasks, watcher.Run, dispatcher.Refresher.Run, dispatcher.Journal.Run, dispatcher.Forwarder.Run)
	return nil
}
