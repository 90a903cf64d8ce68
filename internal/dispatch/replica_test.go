package dispatch_test

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/dispatch"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/journal"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/metrics"
	"github.com/refnudge/refnudge/internal/refresh"
	"github.com/refnudge/refnudge/internal/repo"
)

// replica is all of refnudge behind the webhook, with its own view of the cluster.
type replica struct {
	*dispatch.Dispatcher
	// kill ends it at once, as SIGKILL does.
	kill context.CancelFunc

	mu   sync.Mutex
	last map[argocd.Key]delivery.Transition
}

func (c *cluster) startReplica() *replica {
	ctx, kill := context.WithCancel(c.ctx)
	aliases, _ := repo.ParseAliases([]string{"mirror.example.com=git.example.com"})
	cache, instruments := argocd.NewCache(), metrics.New("test")
	r := &replica{
		Dispatcher: &dispatch.Dispatcher{Index: match.NewIndex(aliases), Begun: func(*delivery.Delivery) {}},
		kill:       kill, last: map[argocd.Key]delivery.Transition{},
	}
	r.Refresher = refresh.New(refresh.Options{API: c, Cache: cache, WritesPerSecond: 200, Report: r.note, Metrics: instruments, Log: zap.NewNop()})
	r.Journal = journal.New(journal.Options{
		Store: configMap{c}, Ready: func() bool { return true }, Resume: r.Resume, Learn: r.Refresher.Learn, Metrics: instruments, Log: zap.NewNop(),
	})
	cache.Notify(func(change argocd.Change) {
		if change.Rerouted {
			_ = r.Index.Put(change.Object)
		}
	}, r.Refresher.Observe)

	c.locked(func() {
		for _, object := range c.objects {
			cache.Put(object.decode())
		}
		for _, kind := range argocd.Kinds() {
			c.watch(ctx, kind, func(_, after stored) { cache.Put(after.decode()) })
		}
	})
	go r.Refresher.Run(ctx)
	go r.Journal.Run(ctx)
	return r
}

func (r *replica) note(t delivery.Transition) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last[t.Key()] = t
}

// reported is the last transition of an object.
func (r *replica) reported(key argocd.Key) delivery.Transition {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.last[key]
}

func (r *replica) deliver(e event.Event) dispatch.Receipt {
	receipt, err := r.Dispatch(delivery.New(e, time.Now()))
	if err != nil {
		receipt.Unsafe = err
	}
	return receipt
}

// deliverUntil200 does what a sender that gets 202 would be right to do.
func (r *replica) deliverUntil200(e event.Event) {
	for r.deliver(e).Unsafe != nil {
		time.Sleep(time.Millisecond)
	}
}
