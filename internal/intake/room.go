// Package intake bounds the memory and work of callers who are not yet verified.
package intake

import (
	"container/list"
	"context"
	"sync"

	"github.com/refnudge/refnudge/internal/limits"
)

// group is the callers who compete with each other for room.
type group int

const (
	small group = iota
	large
	idle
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
}

// Enter admits a connection, which hangUp closes. It waits only while kept
// callers hold a whole room's worth, because nobody can be dropped for those.
func (r *Room) Enter(hangUp func()) *Caller {
	c := &Caller{room: r, hangUp: hangUp}
	c.present, c.leave = context.WithCancel(context.Background())
	r.mu.Lock()
	for r.held[kept] >= r.size {
		r.released.Wait()
	}
	c.place = r.callers[small].PushBack(c)
	r.mu.Unlock()
	c.Charge(limits.ConnectionCost)
	return c
}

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
	c.change(func() { c.move(idle, limits.ConnectionCost+size) })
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
	for r.held[small]+r.held[large]+r.held[idle] > r.size {
		oldest := r.callers[r.fullest()].Front().Value.(*Caller)
		oldest.remove()
		dropped = append(dropped, oldest)
	}
	r.mu.Unlock()
	for _, caller := range dropped {
		caller.hangUp()
	}
	return present
}

func (r *Room) fullest() group {
	fullest := small
	for g := range kept {
		if r.held[g] > r.held[fullest] {
			fullest = g
		}
	}
	return fullest
}

func (c *Caller) move(to group, held int) {
	r := c.room
	if c.group == kept {
		r.released.Signal()
	}
	r.held[c.group] -= c.held
	r.held[to] += held
	if to != c.group {
		r.callers[c.group].Remove(c.place)
		c.place = r.callers[to].PushBack(c)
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
