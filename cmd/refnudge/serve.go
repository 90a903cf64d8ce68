package main

import (
	"context"
	"fmt"
	"net/netip"
	"os"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/refnudge/refnudge/handlers"
	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/config"
	"github.com/refnudge/refnudge/internal/dispatch"
	"github.com/refnudge/refnudge/internal/history"
	"github.com/refnudge/refnudge/internal/hooks"
	"github.com/refnudge/refnudge/internal/kube"
	"github.com/refnudge/refnudge/internal/metrics"
	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/secrets"
	"github.com/refnudge/refnudge/probes"
	"github.com/refnudge/refnudge/server"
)

func serveCommand() *cobra.Command {
	var (
		manifests string
		cluster   kube.Choice
	)
	cmd := &cobra.Command{
		Use:               "serve",
		Short:             "Receive webhooks",
		Long:              "Receive webhooks, and refresh what they affect.\n\n" + settingsHelp(),
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkManifests(cmd); err != nil {
				return err
			}
			return serve(cmd.Context(), manifests, cluster)
		},
	}
	cmd.Flags().StringVar(&manifests, "manifests", "", "read objects from the YAML files in `DIR`, and only say what would be refreshed")
	addClusterFlags(cmd, &cluster)
	return cmd
}

// service is the parts of serve, as they are wired together.
type service struct {
	*setup
	parts handlers.Parts
	cache *argocd.Cache
	// source says where objects come from.
	source string
	// replica is the pod's name, and namespace its own.
	replica, namespace string
	// targets returns the forward targets as last configured.
	targets func() []config.Target
	// tasks run from the first request until the last write.
	tasks []func(context.Context)
}

func serve(ctx context.Context, manifests string, cluster kube.Choice) error {
	loaded, err := loadSetup(cluster)
	if err != nil {
		return err
	}
	file, err := config.NewStore(loaded.Settings)
	if err != nil {
		return err
	}
	log, instruments, senders := newLogger(loaded.LogLevel), metrics.New(buildVersion()), scm.All()
	store := secrets.NewStore(loaded.SecretsDir, senders.SecretKeys(), log)
	receiver, err := scm.NewReceiver(senders, store.Current, loaded.AllowUnsigned)
	if err != nil {
		return fmt.Errorf("REFNUDGE_ALLOW_UNSIGNED: %w", err)
	}

	s := &service{setup: loaded, cache: argocd.NewCache(), tasks: []func(context.Context){store.Watch}}
	s.replica, _ = os.Hostname()
	s.targets = func() []config.Target { return file.Current().Targets }
	named := hooks.NewRegistry(senders, loaded.SecretsDir, log)
	named.Load(file.Current().Hooks)
	s.tasks = append(s.tasks, func(ctx context.Context) {
		file.Watch(ctx, log, func(good bool) {
			named.Load(file.Current().Hooks)
			if good {
				instruments.ConfigHealthy.Set(1)
			} else {
				instruments.ConfigHealthy.Set(0)
			}
		})
	})
	recent := history.New(history.Options{Cache: s.cache, Aliases: s.aliases, Concluded: history.LogOutcome(log)})
	defer recent.Close()
	s.parts = handlers.Parts{
		Receiver: receiver, Hooks: named, Index: s.index, Dispatcher: &dispatch.Dispatcher{Index: s.index, Begun: recent.Begin},
		History: recent, Rejections: &history.Rejections{}, Metrics: instruments, Log: log,
	}
	s.cache.Notify(s.file)
	if manifests != "" {
		err = s.useManifests(manifests)
	} else {
		err = s.useCluster()
	}
	if err != nil {
		return err
	}
	return s.run(ctx)
}

// file keeps the index equal to the cache.
func (s *service) file(change argocd.Change) {
	if !change.Rerouted || !s.refreshes(change.Kind) {
		return
	}
	if change.Deleted {
		s.index.Remove(change.Key)
	} else if err := s.index.Put(change.Object); err != nil {
		s.parts.Log.Warn("an object is malformed or too costly; it still counts as far as it can", zap.Stringer("object", change.Key), zap.Error(err))
	}
	s.parts.Metrics.Objects.WithLabelValues(string(change.Kind)).Set(float64(s.index.Count(change.Kind)))
}

func (s *service) useManifests(dir string) error {
	s.source = "files in " + dir
	s.parts.Unsynced = func() string { return "" }
	return s.readManifests(dir, s.cache.Put, func(warning string) { s.parts.Log.Warn(warning) })
}

func (s *service) run(ctx context.Context) error {
	health := probes.New(s.parts.Unsynced, s.parts.Metrics, s.parts.Log)
	listening, err := server.Listen(server.Options{
		Settings: s.Settings,
		Webhook:  handlers.NewWebhook(s.parts),
		Metrics:  s.parts.Metrics.Handler(),
		Status: func(webhook, metrics netip.AddrPort) *handlers.Status {
			return s.statusPage(webhook, metrics, health.Unready)
		},
		Probes: health,
		Drain:  s.parts.Dispatcher.Stop,
		Log:    s.parts.Log,
	})
	if err != nil {
		return err
	}

	// The tasks outlive the signal, because shutdown still needs them.
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	for _, task := range s.tasks {
		go task(background)
	}
	s.logStart()
	return listening.Run(ctx)
}

func (s *service) logStart() {
	senders := map[scm.Access][]string{}
	for _, sender := range s.parts.Receiver.Senders() {
		access := s.parts.Receiver.Access(sender)
		senders[access] = append(senders[access], sender.Name)
	}
	log := s.parts.Log
	log.Info("starting", zap.String("version", buildVersion()), zap.String("source", s.source), zap.Strings("senders", senders[scm.Signed]))
	if unsigned := senders[scm.Unsigned]; len(unsigned) > 0 {
		log.Warn("anyone can ask for refreshes as these senders (REFNUDGE_ALLOW_UNSIGNED)", zap.Strings("senders", unsigned))
	} else if len(senders[scm.Signed]) == 0 && len(s.parts.Hooks.All()) == 0 {
		log.Warn("no sender has a secret, so every delivery gets 401: see refnudge serve --help")
	}
}
