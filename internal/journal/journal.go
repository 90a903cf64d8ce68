// Package journal keeps unfinished deliveries in a ConfigMap, so that any replica
// can finish what another has accepted.
package journal

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/kube"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/metrics"
)

// Store is the ConfigMap. Each method returns its data as it then is.
type Store interface {
	fmt.Stringer
	Read(context.Context) (map[string]string, error)
	Set(ctx context.Context, key string, value *string) (map[string]string, error)
	RemoveIf(ctx context.Context, key, value string) (map[string]string, error)
}

// Options are a Journal's parts.
type Options struct {
	Store Store
	// Replica names this one, for whoever reads the ConfigMap.
	Replica string
	// Ready reports whether this replica can match deliveries yet.
	Ready func() bool
	// Resume is given each entry of a replica that has gone, and must Open it again
	// unless nothing is left to do.
	Resume func(Entry)
	// Learn is given the events of living replicas.
	Learn   func(*event.Event)
	Metrics *metrics.Metrics
	Log     *zap.Logger
}

// Journal is one replica's page of the ConfigMap, and its eye on the others'.
type Journal struct {
	Options
	key string
	// wanted wakes Run for a caller of Save.
	wanted chan struct{}

	mu      sync.Mutex
	entries map[string]*held
	// edition counts what has been added to the entries, and saved is the last that
	// Kubernetes was known to hold, at savedAt.
	edition, saved int
	savedAt        time.Time
	// stale is set while the stored page may have an entry that is finished.
	stale bool
	// next is the write that callers of Save wait for.
	next *attempt
	// left is set once the page has been handed over.
	left bool
	// peer is this replica, and busy is set if the stored page has entries.
	peer Peer
	busy bool
	// others are the other replicas' pages, as they were at readAt. Only Run replaces them.
	others map[string]*other
	readAt time.Time
	// sighted are the targets' entries of the last seconds, by topic.
	sighted map[string]sighting

	// writing keeps this replica's requests in order. It guards the rest.
	writing *semaphore.Weighted
	// stored is set while the ConfigMap may have the page.
	stored  bool
	failure string
}

// held is an entry, and how many deliveries still need it.
type held struct {
	Entry
	holders int
	// written is set once a write may have stored it.
	written bool
}

type attempt struct {
	done chan struct{}
	err  error
}

// New returns a Journal, which does nothing until it is Run.
func New(options Options) *Journal {
	// A restarted container keeps its name, and must not write over its old page.
	key := strings.TrimLeft(options.Replica+"."+strings.ToLower(rand.Text()[:8]), ".")
	return &Journal{
		Options: options, key: key, wanted: make(chan struct{}, 1), entries: map[string]*held{},
		writing: semaphore.NewWeighted(1), sighted: map[string]sighting{},
	}
}

// Open holds a delivery in memory until release is called. Any write from now on
// includes it, so no earlier entry that it takes over from can go without it. An entry
// for a target replaces the earlier one, since the forwarder has merged them.
func (j *Journal) Open(entry Entry) (release func()) {
	entry = entry.Bounded()
	topic := entry.Topic()

	j.mu.Lock()
	defer j.mu.Unlock()
	h := j.entries[topic]
	if h == nil {
		h = &held{}
		j.entries[topic] = h
	}
	if h.holders > 0 && entry.Target == "" {
		entry = entry.After(h.Entry)
	}
	if !bytes.Equal(kube.JSON(entry.Event), kube.JSON(h.Event)) {
		j.edition++
	}
	h.Entry = entry
	h.holders++
	j.Metrics.JournalEntries.Set(float64(len(j.entries)))
	return func() { j.release(topic, h) }
}

func (j *Journal) release(topic string, h *held) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if h.holders--; h.holders > 0 {
		return
	}
	j.sightEntry(&h.Entry)
	// A stored entry stays until the next write, and a like delivery may find it there.
	if j.stale = j.stale || h.written; !h.written {
		delete(j.entries, topic)
		j.Metrics.JournalEntries.Set(float64(len(j.entries)))
	}
}

// Save returns nil once Kubernetes holds every open entry. Callers share one write.
// After an error the entries are still stored as soon as that is possible.
func (j *Journal) Save(ctx context.Context) error {
	j.mu.Lock()
	switch {
	case j.left:
		j.mu.Unlock()
		return errors.New("this replica is stopping")
	case j.saved == j.edition && time.Since(j.savedAt) < 2*renewEvery:
		j.mu.Unlock()
		return nil
	case j.next == nil:
		j.next = &attempt{done: make(chan struct{})}
	}
	next := j.next
	j.mu.Unlock()

	select {
	case j.wanted <- struct{}{}:
	default:
	}
	select {
	case <-next.done:
		return next.err
	case <-ctx.Done():
		return errors.New("Kubernetes has not answered") //nolint:staticcheck // It is a name.
	}
}

// HandOver stores the open entries for another replica to take at once, and ends all writes.
func (j *Journal) HandOver(ctx context.Context) error {
	if err := j.writing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer j.writing.Release(1)
	_, err := j.write(ctx, time.Time{})
	j.mu.Lock()
	defer j.mu.Unlock()
	j.left = true
	return err
}

// write stores the page, or removes it if it is empty. The caller holds j.writing.
func (j *Journal) write(ctx context.Context, renewed time.Time) (data map[string]string, err error) {
	j.mu.Lock()
	own, edition, waiting := j.takePage(renewed), j.edition, j.next
	j.next, j.stale = nil, false
	j.mu.Unlock()

	var text *string
	if len(own.Entries) > 0 || own.Peer != (Peer{}) {
		text = new(string(kube.JSON(own)))
	}
	switch {
	case text == nil && !j.stored:
	case text != nil && len(*text) > limits.MaxJournal:
		err = fmt.Errorf("it is full, with %d unfinished pushes", len(own.Entries))
	default:
		data, err = j.Store.Set(ctx, j.key, text)
		j.stored = text != nil || err != nil
	}

	j.mu.Lock()
	defer j.mu.Unlock()
	if j.stale = j.stale || err != nil; err == nil {
		j.saved, j.savedAt, j.busy = edition, renewed, len(own.Entries) > 0
	}
	if waiting != nil {
		waiting.err = err
		close(waiting.done)
	}
	return data, err
}

// takePage drops the finished entries, and lists the rest.
func (j *Journal) takePage(renewed time.Time) page {
	maps.DeleteFunc(j.entries, func(_ string, h *held) bool { return h.holders == 0 })
	j.Metrics.JournalEntries.Set(float64(len(j.entries)))
	own := page{Format: format, Renewed: renewed}
	if !renewed.IsZero() {
		own.Peer = j.peer
	}
	for _, h := range j.entries {
		h.written, own.Entries = true, append(own.Entries, h.Entry)
	}
	slices.SortFunc(own.Entries, func(a, b Entry) int { return a.Received.Compare(b.Received) })
	return own
}
