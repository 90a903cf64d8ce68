package journal

import (
	"context"
	"time"

	"go.uber.org/zap"
)

const (
	// readEvery is how often the other replicas' pages are read. A watch would need
	// two more permissions, and bring the whole ConfigMap with every write.
	readEvery = 2 * time.Second
	// renewEvery shows that a replica with entries lives.
	renewEvery = 5 * time.Second
	// idleRenewEvery is for one with none. Argo CD compares the chart again at each write.
	idleRenewEvery = 3 * time.Minute
	// missedRenewals show that a replica has gone. Taking over too soon costs only a second refresh.
	missedRenewals = 3
	// requestTimeout ends a request that hangs in time to renew.
	requestTimeout = renewEvery
)

// other is another replica's page as it was last read.
type other struct {
	text string
	page page
	// since is when it was renewed or, should that replica's clock be ahead, first read.
	since time.Time
	// readable is false for a page that is left alone.
	readable bool
}

// Run writes the page when it is needed, and takes over those of replicas that have
// gone, until ctx ends.
func (j *Journal) Run(ctx context.Context) {
	for ticks := time.Tick(readEvery); ctx.Err() == nil; {
		j.exchange(ctx)
		select {
		case <-ticks:
		case <-j.wanted:
		case <-ctx.Done():
		}
	}
}

func (j *Journal) exchange(ctx context.Context) {
	if j.writing.Acquire(ctx, 1) != nil {
		return
	}
	defer j.writing.Release(1)
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()

	j.mu.Lock()
	left, due := j.left, j.next != nil || j.stale || (j.stored && time.Since(j.savedAt) >= renewal(j.busy))
	j.mu.Unlock()
	if left {
		return
	}
	var (
		data  map[string]string
		err   error
		began = time.Now()
	)
	if due {
		data, err = j.write(ctx, time.Now())
	}
	if data == nil && err == nil {
		data, err = j.Store.Read(ctx)
	}
	if j.noteHealth(err); err == nil {
		j.readOthers(data, began)
		j.takeOver(ctx)
	}
}

// noteHealth logs each change once.
func (j *Journal) noteHealth(err error) {
	failure, healthy := "", 1.0
	if err != nil {
		failure, healthy = err.Error(), 0
	}
	j.Metrics.JournalHealthy.Set(healthy)
	switch {
	case (failure == "") == (j.failure == ""):
	case err == nil:
		j.Log.Info("the journal works again", zap.Stringer("journal", j.Store))
	default:
		j.Log.Error("cannot use the journal, so unfinished deliveries get 202 and nothing is held back; it needs get and patch",
			zap.Stringer("journal", j.Store), zap.Error(err))
	}
	j.failure = failure
}

func renewal(busy bool) time.Duration {
	if busy {
		return renewEvery
	}
	return idleRenewEvery
}

func (j *Journal) readOthers(data map[string]string, at time.Time) {
	others := map[string]*other{}
	for key, text := range data {
		if known := j.others[key]; known != nil && known.text == text {
			others[key] = known
		} else if key != j.key {
			others[key] = j.readOther(key, text)
		}
	}

	j.mu.Lock()
	defer j.mu.Unlock()
	j.sight(j.others)
	j.forgetSettled()
	j.sight(others)
	j.others, j.readAt = others, at
	if _, present := data[j.key]; j.stored && !present {
		// Someone has emptied the ConfigMap, or took this replica for gone.
		j.savedAt = time.Time{}
	}
}

func (j *Journal) readOther(key, text string) *other {
	read, err := parsePage(text)
	if err != nil {
		if j.others[key] == nil {
			j.Log.Warn("cannot read a key of the journal, and leaves it alone", zap.String("key", key), zap.Error(err))
		}
		return &other{text: text}
	}
	for i := range read.Entries {
		j.Learn(&read.Entries[i].Event)
	}
	return &other{text, read, earlier(read.Renewed, time.Now()), true}
}

// takeOver stores a page's entries as its own before it removes the page, so that
// they are never in neither place.
func (j *Journal) takeOver(ctx context.Context) {
	for key, gone := range j.others {
		if !gone.readable || time.Since(gone.since) < missedRenewals*renewal(len(gone.page.Entries) > 0) || !j.Ready() {
			continue
		}
		j.Log.Info("taking over from a replica that has gone", zap.String("from", key), zap.Int("entries", len(gone.page.Entries)))
		for _, entry := range gone.page.Entries {
			j.Resume(entry)
		}
		// Whatever fails from here on, they are not resumed again for a while.
		gone.since = time.Now()
		if _, err := j.write(ctx, time.Now()); err != nil {
			j.noteHealth(err)
			return
		}
		// This fails if another replica was quicker, or the owner lives after all.
		_, _ = j.Store.RemoveIf(ctx, key, gone.text)
	}
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
