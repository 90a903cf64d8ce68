package argocd

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/goccy/go-json"
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// accessTimeout turns an API server that never answers into a logged failure.
const accessTimeout = 10 * time.Second

// feed is one kind's list and watch in one scope. client-go's reflector decides
// when to list, resume and back off; feed is both its source and its store.
type feed struct {
	client     *Client
	kind       Kind
	scope      string
	optional   bool
	namespaces Namespaces
	cache      *Cache
	healthy    prometheus.Gauge
	log        *zap.Logger

	mu      sync.Mutex
	listed  bool
	failure string
}

func newFeed(client *Client, kind Kind, scope string, options WatchOptions) *feed {
	shownScope := cmp.Or(scope, "*")
	return &feed{
		client:     client,
		kind:       kind,
		scope:      scope,
		optional:   kind == Application && options.ReadOnlyApplications,
		namespaces: options.Namespaces,
		cache:      options.Cache,
		healthy:    options.Metrics.WatchHealthy.WithLabelValues(string(kind), shownScope),
		log:        options.Log.With(zap.String("kind", string(kind)), zap.String("namespace", shownScope)),
		failure:    syncing,
	}
}

func (f *feed) run(ctx context.Context) {
	// The default back-off reaches a minute, during which pushes would miss new objects.
	backoff := wait.Backoff{Duration: 200 * time.Millisecond, Factor: 2, Jitter: 0.5, Cap: 2 * time.Second, Steps: math.MaxInt32}
	source := &cache.ListWatch{ListWithContextFunc: f.list, WatchFuncWithContext: f.watch}
	cache.NewReflectorWithOptions(plainLists{source}, nil, f, cache.ReflectorOptions{Name: string(f.kind), Backoff: &backoff}).
		RunWithContext(ctx)
}

// plainLists declines streaming lists, which need a recent etcd and would hold
// every object until the last has come. A plain list is filed as it is read.
type plainLists struct{ *cache.ListWatch }

func (plainLists) IsWatchListSemanticsUnSupported() bool { return true }

// list fills the cache itself, and gives the reflector only the version to watch from.
func (f *feed) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	if f.currentStatus() != "" {
		if err := f.checkAccess(ctx); err != nil {
			return nil, f.report(ctx, err)
		}
	}
	present := map[Key]bool{}
	request := f.client.request(http.MethodGet, f.kind, f.scope).Param("resourceVersion", options.ResourceVersion)
	version, err := list(ctx, f.kind, request, func(object *Object) {
		present[object.Key] = true
		f.put(object)
	})
	if err != nil {
		return nil, f.report(ctx, err)
	}
	for _, key := range f.cache.keysWhere(func(key Key) bool { return f.covers(key) && !present[key] }) {
		f.cache.Delete(key)
	}

	f.mu.Lock()
	f.listed = true
	f.mu.Unlock()
	return &metav1.PartialObjectMetadataList{ListMeta: metav1.ListMeta{ResourceVersion: version}}, nil
}

func (f *feed) checkAccess(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, accessTimeout)
	defer cancel()
	verbs := []string{"list", "watch"}
	if !f.optional {
		verbs = append(verbs, "get", "patch")
	}
	return f.client.checkAccess(ctx, f.kind, f.scope, verbs)
}

func (f *feed) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	body, err := f.client.request(http.MethodGet, f.kind, f.scope).
		Param("watch", "true").
		Param("allowWatchBookmarks", "true").
		Param("resourceVersion", options.ResourceVersion).
		Param("timeoutSeconds", strconv.FormatInt(*options.TimeoutSeconds, 10)).
		Stream(ctx)
	if f.report(ctx, err) != nil {
		return nil, err
	}
	return watch.NewStreamWatcher(
		&eventDecoder{kind: f.kind, body: body, decoder: json.NewDecoder(body)},
		apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding"),
	), nil
}

func (f *feed) covers(key Key) bool {
	return key.Kind == f.kind && (f.scope == "" || f.scope == key.Namespace)
}

func (f *feed) put(object *Object) {
	if f.namespaces.Contains(object.Namespace) {
		f.cache.Put(object)
	}
}

// currentStatus is empty once the feed has listed, and a reason code until then.
func (f *feed) currentStatus() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.listed {
		return ""
	}
	return f.failure
}

// report logs each change of health once, and returns err.
func (f *feed) report(ctx context.Context, err error) error {
	failure := unreachable
	switch {
	case ctx.Err() != nil:
		return err
	case err == nil:
		failure = ""
	case errors.Is(err, errNotInstalled), apierrors.IsNotFound(err):
		failure = noCRDs
	case errors.Is(err, errNotPermitted), apierrors.IsForbidden(err), apierrors.IsUnauthorized(err):
		failure = forbidden
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	if failure == f.failure {
		return err
	}
	f.failure = failure
	switch failure {
	case "":
		f.healthy.Set(1)
		f.log.Info("watching")
	case noCRDs:
		f.healthy.Set(1)
		f.log.Warn("the CRD " + f.kind.resource() + "." + group + " is not installed; it is picked up when it is")
	default:
		f.healthy.Set(0)
		f.log.Error("cannot watch; retrying", zap.String("reason", failure), zap.Error(err))
	}
	return err
}

// Add, Update, Delete, Replace and Resync implement cache.ReflectorStore.

func (f *feed) Add(carrier any) error { return f.Update(carrier) }

func (f *feed) Update(carrier any) error {
	f.put(carrier.(*item).object)
	return nil
}

func (f *feed) Delete(carrier any) error {
	f.cache.Delete(carrier.(*item).object.Key)
	return nil
}

func (f *feed) Replace([]any, string) error { return nil }
func (f *feed) Resync() error               { return nil }
