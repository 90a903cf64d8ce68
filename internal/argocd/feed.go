package argocd

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"

	"go.uber.org/zap"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/refnudge/refnudge/internal/kube"
)

const (
	// accessTimeout turns an API server that never answers into a logged failure.
	accessTimeout = 10 * time.Second
	// A list may be silent only for shortSilence while the feed counts as healthy.
	// Otherwise it gets more than the minute that the API server allows itself.
	shortSilence, longSilence = 15 * time.Second, 75 * time.Second
	// The API server is asked to end each watch, which tells a quiet one from a dead one.
	// After a failure it is asked for a short one, which soon shows whether it works.
	watchLength, trialLength = 30 * time.Second, 2 * time.Second
	// watchGrace is how late that end may come.
	watchGrace = 10 * time.Second
)

var errEndedAtOnce = errors.New("the watch ended as soon as it began")

// feed is one kind's list and watch in one scope. client-go's reflector would
// keep to itself why a watch ended, and wait for ever on a silent one.
type feed struct {
	client     *Client
	kind       Kind
	scope      string
	optional   bool
	namespaces Namespaces
	cache      *Cache
	health     health

	// version is where the watch resumes, or empty if a list must come first.
	version string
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
		health: health{
			kind:    kind,
			gauge:   options.Metrics.WatchHealthy.WithLabelValues(string(kind), shownScope),
			log:     options.Log.With(zap.String("kind", string(kind)), zap.String("namespace", shownScope)),
			failure: syncing,
		},
	}
}

func (f *feed) run(ctx context.Context) {
	// The pauses are short, because pushes miss new objects meanwhile.
	fresh := wait.Backoff{Duration: 200 * time.Millisecond, Factor: 2, Jitter: 0.5, Cap: 2 * time.Second, Steps: math.MaxInt32}
	backoff := fresh
	for {
		began := time.Now()
		err := f.follow(ctx)
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > watchLength {
			backoff = fresh
		}
		f.health.fails(err)
		asked, _ := apierrors.SuggestsClientDelay(err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(backoff.Step(), min(time.Duration(asked)*time.Second, routineFor))):
		}
	}
}

// follow keeps the cache current until something fails.
func (f *feed) follow(ctx context.Context) error {
	if f.version == "" {
		if err := f.list(ctx); err != nil {
			return err
		}
	}
	for {
		err := f.watch(ctx)
		if err == nil {
			continue
		}
		// Resuming would meet the same event or refusal again.
		_, refused := errors.AsType[*apierrors.StatusError](err)
		if errors.Is(err, errUnreadable) || (refused && !apierrors.IsTooManyRequests(err)) {
			f.version = ""
		}
		return err
	}
}

func (f *feed) list(ctx context.Context) error {
	request := f.client.request(http.MethodGet, f.kind, f.scope)
	if f.health.unready() != "" {
		if err := f.checkAccess(ctx); err != nil {
			return err
		}
		// Only the first list may come from a cache that lags. A later one would undo changes.
		request.Param("resourceVersion", "0")
	}
	patience := longSilence
	if f.health.current() == "" {
		patience = shortSilence
	}
	present := map[Key]bool{}
	version, err := list(ctx, f.kind, request, patience, func(object *Object) {
		present[object.Key] = true
		f.put(object)
	})
	if err != nil {
		return err
	}
	for _, gone := range f.cache.Where(func(state *State) bool { return f.covers(state.Key) && !present[state.Key] }) {
		f.cache.Delete(gone.Key)
	}
	f.version = version
	f.health.markListed()
	return nil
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

func (f *feed) watch(ctx context.Context) error {
	length, failure := watchLength, f.health.current()
	if failure != "" && failure != syncing {
		length = trialLength
	}
	began, from := time.Now(), f.version
	body, err := kube.Stream(ctx, f.client.request(http.MethodGet, f.kind, f.scope).
		Param("watch", "true").
		Param("allowWatchBookmarks", "true").
		Param("resourceVersion", from).
		Param("timeoutSeconds", strconv.Itoa(int(length.Seconds()))), length+watchGrace)
	if err != nil {
		return err
	}
	defer body.Close()
	if failure == syncing {
		f.health.works()
	}
	if err := cmp.Or(readEvents(f.kind, body, f.apply), ctx.Err()); err != nil {
		return err
	}
	if f.version == from && time.Since(began) < trialLength/2 {
		return errEndedAtOnce
	}
	f.health.works()
	return nil
}

func (f *feed) apply(eventType string, object *Object) {
	switch eventType {
	case added, modified:
		f.put(object)
	case deleted:
		f.cache.Delete(object.Key)
	}
	f.version = object.Version
	f.health.works()
}

func (f *feed) covers(key Key) bool {
	return key.Kind == f.kind && (f.scope == "" || f.scope == key.Namespace)
}

func (f *feed) put(object *Object) {
	if f.namespaces.Contains(object.Namespace) {
		f.cache.Put(object)
	}
}
