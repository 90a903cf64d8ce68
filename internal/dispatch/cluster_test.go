package dispatch_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/kube"
)

func setKey(name string) argocd.Key { return argocd.Key{Kind: argocd.ApplicationSet, Name: name} }
func appKey(name string) argocd.Key { return argocd.Key{Kind: argocd.Application, Name: name} }

// stored is an object in the model's API server.
type stored struct {
	key         argocd.Key
	version     int
	annotations map[string]string
	owner       string
	// spec and status are the insides of JSON objects, and edits stands for the rest of the spec.
	spec, status   string
	edits          int
	revision, sync string
}

func (s stored) has(annotation string) bool {
	_, ok := s.annotations[annotation]
	return ok
}

func (s stored) decode() *argocd.Object {
	owners := "[]"
	if s.owner != "" {
		owners = `[{"kind":"ApplicationSet","controller":true,"name":"` + s.owner + `"}]`
	}
	var notes []string
	for _, name := range []string{argocd.SetRefreshAnnotation, argocd.OwedAnnotation, argocd.RefreshAnnotation, argocd.HydrateAnnotation, argocd.TimestampAnnotation, skipReconcile} {
		if s.has(name) {
			notes = append(notes, fmt.Sprintf("%q:%s", name, kube.JSON(s.annotations[name])))
		}
	}
	return argocd.Decode(s.key.Kind, fmt.Appendf(nil,
		`{"metadata":{"name":%q,"resourceVersion":"%d","annotations":{%s},"ownerReferences":%s},"spec":{"edits":%d,%s},"status":{%s"sync":{"revision":%q,"status":%q}}}`,
		s.key.Name, s.version, strings.Join(notes, ","), owners, s.edits, s.spec, s.status, s.revision, s.sync))
}

const skipReconcile = "argocd.argoproj.io/skip-reconcile"

// cluster is an API server in simulated time, with latency and lagging watches.
// It lives in a synctest bubble.
type cluster struct {
	ctx context.Context

	mu       sync.Mutex
	random   *rand.Rand
	version  int
	objects  map[argocd.Key]stored
	journal  map[string]string
	watchers []func(before, after stored)
	faults
	// patches are refnudge's, in the order that they were stored.
	patches       []argocd.Key
	requests      int
	journalWrites int
}

type faults struct {
	down, noJournal bool
	// watchLag is added to that of the watches that start from now on.
	watchLag time.Duration
	// mutatingPolicy is the chart's.
	mutatingPolicy bool
	// lostReplies is the share of requests that are carried out, and then fail.
	lostReplies float64
	// These choose the objects whose writes get 403, get 500, or hang.
	refuses, fails, hangs func(argocd.Key) bool
}

func simulate(t *testing.T, seed uint64, body func(*testing.T, *cluster)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		body(t, &cluster{ctx: ctx, random: rand.New(rand.NewPCG(seed, 0)), objects: map[argocd.Key]stored{}, journal: map[string]string{}})
		stop()
		time.Sleep(time.Hour)
	})
}

// upTo returns a random time of less than limit.
func (c *cluster) upTo(limit time.Duration) time.Duration {
	return read(c, func() time.Duration { return time.Duration(c.random.Int64N(int64(limit))) })
}

func (c *cluster) oneIn(n int) bool { return c.upTo(time.Duration(n)) == 0 }

func (c *cluster) locked(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}

func read[Value any](c *cluster, get func() Value) (value Value) {
	c.locked(func() { value = get() })
	return value
}

func (c *cluster) get(key argocd.Key) stored { return read(c, func() stored { return c.objects[key] }) }
func (c *cluster) patchCount() int           { return read(c, func() int { return len(c.patches) }) }

// edit creates or changes an object.
func (c *cluster) edit(key argocd.Key, change func(*stored)) {
	c.locked(func() { c.store(key, change) })
}

func (c *cluster) store(key argocd.Key, change func(*stored)) stored {
	before := c.objects[key]
	after := before
	after.key, after.annotations = key, map[string]string{}
	maps.Copy(after.annotations, before.annotations)
	change(&after)
	if c.mutatingPolicy && before.has(argocd.SetRefreshAnnotation) && !after.has(argocd.SetRefreshAnnotation) && after.has(argocd.OwedAnnotation) {
		after.annotations[argocd.SetRefreshAnnotation] = "true"
		delete(after.annotations, argocd.OwedAnnotation)
	}
	if before.version != 0 && reflect.DeepEqual(before, after) {
		return before
	}
	c.version++
	after.version = c.version
	c.objects[key] = after
	for _, watcher := range c.watchers {
		watcher(before, after)
	}
	return after
}

func (c *cluster) unannotate(key argocd.Key, annotation string) {
	c.edit(key, func(s *stored) { delete(s.annotations, annotation) })
}

// watch calls handle with each change of one kind, in order and up to 40 ms late.
// The caller holds the lock.
func (c *cluster) watch(ctx context.Context, kind argocd.Kind, handle func(before, after stored)) {
	var pending []func()
	lag := c.watchLag
	arrived := make(chan struct{}, 1)
	c.watchers = append(c.watchers, func(before, after stored) {
		if at := time.Now(); after.key.Kind == kind && ctx.Err() == nil {
			pending = append(pending, func() {
				time.Sleep(time.Until(at.Add(lag + c.upTo(40*time.Millisecond))))
				handle(before, after)
			})
			wake(arrived)
		}
	})
	go serve(ctx, arrived, func() {
		var events []func()
		c.locked(func() { events, pending = pending, nil })
		for _, event := range events {
			event()
		}
	})
}

func wake(queue chan struct{}) {
	select {
	case queue <- struct{}{}:
	default:
	}
}

func serve(ctx context.Context, queue chan struct{}, work func()) {
	for {
		select {
		case <-queue:
			work()
		case <-ctx.Done():
			return
		}
	}
}

func (c *cluster) request(ctx context.Context, carryOut func() error) (err error) {
	time.Sleep(c.upTo(10 * time.Millisecond))
	c.locked(func() {
		if c.requests++; c.down || ctx.Err() != nil {
			err = errors.New("connection refused")
		} else if err = carryOut(); err == nil && c.random.Float64() < c.lostReplies {
			err = errors.New("connection reset")
		}
	})
	time.Sleep(c.upTo(10 * time.Millisecond))
	return err
}

func (c *cluster) Patch(ctx context.Context, key argocd.Key, patch argocd.Patch) (state argocd.State, err error) {
	if read(c, func() bool { return c.hangs != nil && c.hangs(key) }) {
		<-ctx.Done()
		return state, ctx.Err()
	}
	err = c.request(ctx, func() error {
		object, exists := c.objects[key]
		switch {
		case !exists:
			return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
		case c.refuses != nil && c.refuses(key):
			return apierrors.NewForbidden(schema.GroupResource{}, key.Name, errors.New("by a policy"))
		case c.fails != nil && c.fails(key):
			return apierrors.NewInternalError(errors.New("failed calling webhook"))
		case !patch.AppliesTo(object.decode().State):
			state = object.decode().State
			return argocd.ErrOutdated
		}
		c.patches = append(c.patches, key)
		state = c.store(key, func(s *stored) {
			for name, value := range patch.Annotations {
				if delete(s.annotations, name); value != nil {
					s.annotations[name] = *value
				}
			}
		}).decode().State
		return nil
	})
	if err != nil && !errors.Is(err, argocd.ErrOutdated) {
		state = argocd.State{}
	}
	return state, err
}

// configMap is the cluster as a journal.Store.
type configMap struct{ *cluster }

func (configMap) String() string { return "the model's journal" }

func (c configMap) change(ctx context.Context, change func() error) (data map[string]string, err error) {
	err = c.request(ctx, func() error {
		if c.noJournal {
			return errors.New("forbidden")
		}
		defer func() { data = maps.Clone(c.journal) }()
		return change()
	})
	return data, err
}

func (c configMap) Read(ctx context.Context) (map[string]string, error) {
	return c.change(ctx, func() error { return nil })
}

func (c configMap) Set(ctx context.Context, key string, value *string) (map[string]string, error) {
	return c.change(ctx, func() error {
		c.journalWrites++
		if delete(c.journal, key); value != nil {
			c.journal[key] = *value
		}
		return nil
	})
}

func (c configMap) RemoveIf(ctx context.Context, key, value string) (map[string]string, error) {
	return c.change(ctx, func() error {
		if c.journal[key] != value {
			return errors.New("changed")
		}
		delete(c.journal, key)
		return nil
	})
}
