package main

import (
	"fmt"
	"os"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/config"
	"github.com/refnudge/refnudge/internal/kube"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/repo"
)

// setup is what serve and explain make of the settings, so that both match alike.
type setup struct {
	config.Settings
	namespaces argocd.Namespaces
	aliases    repo.Aliases
	index      *match.Index
	cluster    kube.Choice
}

func loadSetup(cluster kube.Choice) (*setup, error) {
	settings, err := config.Load()
	if err != nil {
		return nil, err
	}
	aliases, err := repo.ParseAliases(settings.HostAliases)
	if err != nil {
		return nil, fmt.Errorf("REFNUDGE_HOST_ALIASES: %w", err)
	}
	namespaces, err := argocd.ParseNamespaces(settings.Namespaces)
	if err != nil {
		return nil, fmt.Errorf("REFNUDGE_NAMESPACES: %w", err)
	}
	return &setup{Settings: settings, namespaces: namespaces, aliases: aliases, index: match.NewIndex(aliases), cluster: cluster}, nil
}

func connect(choice kube.Choice) (*kube.Cluster, error) {
	return kube.Connect("refnudge/"+buildVersion(), choice)
}

// connectToArgoCD also settles the namespaces, whose default is the cluster's.
func (s *setup) connectToArgoCD() (*kube.Cluster, error) {
	cluster, err := connect(s.cluster)
	if err != nil {
		return nil, fmt.Errorf("%w; or use --manifests DIR", err)
	}
	if len(s.namespaces) == 0 {
		s.namespaces = argocd.Namespaces{cluster.Namespace}
	}
	return cluster, nil
}

// readManifests leaves out only objects that name a namespace outside a configured list.
func (s *setup) readManifests(dir string, each func(*argocd.Object), warn func(string)) error {
	files := map[argocd.Key]string{}
	err := argocd.ReadManifests(dir, func(file string, object *argocd.Object) {
		if len(s.namespaces) > 0 && object.Namespace != "" && !s.namespaces.Contains(object.Namespace) {
			return
		}
		if earlier, twice := files[object.Key]; twice {
			warn(fmt.Sprintf("%s is in the manifests twice, in %s and in %s; the later one counts", object.Key, earlier, file))
		}
		files[object.Key] = file
		each(object)
	}, func(err error) { warn("skipping what does not parse: " + err.Error()) })
	if err != nil {
		return fmt.Errorf("--manifests: %w", err)
	}
	return nil
}

func (s *setup) refreshes(kind argocd.Kind) bool {
	return s.Applications || kind == argocd.ApplicationSet
}

func newLogger(level zapcore.Level) *zap.Logger {
	encoding := zap.NewProductionEncoderConfig()
	encoding.TimeKey, encoding.EncodeTime = "time", zapcore.ISO8601TimeEncoder
	return zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(encoding), zapcore.Lock(os.Stderr), level))
}

// sampled is for lines about single objects, of which an outage brings thousands.
func sampled(log *zap.Logger) *zap.Logger {
	return log.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core {
		return zapcore.NewSamplerWithOptions(core, 10*time.Second, 5, 0)
	}))
}
