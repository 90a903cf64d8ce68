// Package intake bounds the memory and work of callers who are not yet verified.
package intake

import (
	"container/list"
	"context"
	"sync"
	"time"

	"github.com/refnudge/refnudge/internal/limits"
)

// group is the callers who compete with each other for room.
type group int

const (
	small group = iota
	large
	idle
	// proven connections are idle, and have carried a verified request, as a balancer's have.
	proven
	// unheard is the newest connection until it is first read, and is never dropped.
	unheard
	// kept callers are being verified or have been, and are never dropped.
	kept
	groups
)

// Room is the memory that one listener's connections share. When it runs short,
// the group that holds the most loses its oldest caller. So a flood of one kind
// displaces its own kind, and a newcomer is the last of its group to go.
type Room struct {
	size int

	mu       sync.Mutex
	released sync.Cond
	held     [groups]int
	callers  [groups]list.List
}

// NewRoom returns a Room of size bytes.
func NewRoom(size int) *Room {
	r := &Room{size: size}
	r.released.L = &r.mu
	return r
}

// Caller is one connection's place in a Room.
type Caller struct {
	room   *Room
	hangUp func()
	// present ends when the caller leaves or is dropped.
	present context.Context
	leave   context.CancelFunc

	group group
	held  int
	place *list.Element
	// since is when it joined its group.
	since time.Time
	// restsIn is idle or proven.
	restsIn group
}

// Enter admits a connection, which hangUp closes. It waits while nobody may be
// dropped for it, which leaves later connections in the kernel's queue. It also waits
// for Hear on the one before: accepting is quicker than reading, so a busy replica
// would fill up with requests that it has not looked at, and drop those.
func (r *Room) Enter(hangUp func()) *Caller {
	c := &Caller{room: r, hangUp: hangUp, group: unheard, restsIn: idle}
	c.present, c.leave = context.WithCancel(context.Background())
	r.mu.Lock()
	for r.held[kept] >= r.size || r.callers[unheard].Len() > 0 {
		r.released.Wait()
	}
	if wait := r.graceLeft(); wait > 0 {
		r.mu.Unlock()
		time.Sleep(wait)
		r.mu.Lock()
	}
	c.place = r.callers[unheard].PushBack(c)
	r.mu.Unlock()
	return c
}

// Hear comes before a connection's first read. Its grace begins here.
func (c *Caller) Hear() { c.Charge(limits.ConnectionCost) }

// Gone is closed once the caller has left or been dropped.
func (c *Caller) Gone() <-chan struct{} { return c.present.Done() }

// Charge adds to what the caller holds. An idle caller becomes a new one.
func (c *Caller) Charge(size int) {
	c.change(func() {
		if c.group == kept {
			c.move(kept, c.held+size)
		} else {
			c.move(bySize(c.held+size), c.held+size)
		}
	})
}

// Rest ends a request. The connection goes on holding its buffers, and size more.
func (c *Caller) Rest(size int) {
	c.change(func() {
		if c.group == kept {
			c.restsIn = proven
		}
		c.move(c.restsIn, limits.ConnectionCost+size)
	})
}

// Leave gives back all that the caller holds.
func (c *Caller) Leave() { c.change(c.remove) }

// keep protects the caller until Rest or distrust, unless it is already gone.
func (c *Caller) keep() bool { return c.change(func() { c.move(kept, c.held) }) }

func (c *Caller) distrust() { c.change(func() { c.move(bySize(c.held), c.held) }) }

func bySize(held int) group {
	if held > limits.SmallRequest {
		return large
	}
	return small
}

// change applies a change to a caller who is still present, and makes room for it.
func (c *Caller) change(apply func()) (present bool) {
	r := c.room
	var dropped []*Caller
	r.mu.Lock()
	if present = c.place != nil; present {
		apply()
	}
	for r.droppable() > r.size {
		oldest := r.callers[r.loser()].Front().Value.(*Caller)
		oldest.remove()
		dropped = append(dropped, oldest)
	}
	r.mu.Unlock()
	for _, caller := range dropped {
		caller.hangUp()
	}
	return present
}

// graceLeft is how long the next small caller to be dropped is still new. It counts
// from three quarters full, because those already in have yet to send their requests.
func (r *Room) graceLeft() time.Duration {
	if r.droppable() <= r.size/4*3 || r.loser() != small {
		return 0
	}
	return limits.Grace - r.oldestSmall()
}

func (r *Room) oldestSmall() time.Duration {
	return time.Since(r.callers[small].Front().Value.(*Caller).since)
}

func (r *Room) droppable() int { return r.held[small] + r.held[large] + r.held[idle] + r.held[proven] }

// loser is the group that holds the most. While all small callers are new, another
// group that is over its share loses in their place.
func (r *Room) loser() group {
	other := large
	for _, g := range []group{idle, proven} {
		if r.held[g] > r.held[other] {
			other = g
		}
	}
	if r.held[other] > r.held[small] || r.held[other] > r.size/4 && r.oldestSmall() < limits.Grace {
		return other
	}
	return small
}

func (c *Caller) move(to group, held int) {
	r := c.room
	if c.group == kept || c.group == unheard {
		r.released.Signal()
	}
	r.held[c.group] -= c.held
	r.held[to] += held
	if to != c.group {
		r.callers[c.group].Remove(c.place)
		c.place, c.since = r.callers[to].PushBack(c), time.Now()
	}
	c.group, c.held = to, held
}

func (c *Caller) remove() {
	c.move(c.group, 0)
	c.room.callers[c.group].Remove(c.place)
	c.place = nil
	c.leave()
}

type callerKey struct{}

// WithCaller returns the context for the requests of a caller's connection.
func WithCaller(ctx context.Context, c *Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// CallerOf returns the caller that WithCaller put in ctx.
func CallerOf(ctx context.Context) *Caller { return ctx.Value(callerKey{}).(*Caller) }
