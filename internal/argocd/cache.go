package argocd

import (
	"sync"
	"time"
)

// Change is one object's creation, update or deletion.
type Change struct {
	// Object is the new version, or the last known state if Deleted.
	*Object
	Deleted bool
	// Rerouted is set if the object's subscriptions may have changed.
	Rerouted bool
	// Before is the state that it replaced, with no Version if the object is new.
	Before State
}

// Cache holds the State of every watched object.
type Cache struct {
	mu        sync.RWMutex
	states    map[Key]*State
	observers []func(Change)
}

// NewCache returns an empty cache.
func NewCache() *Cache { return &Cache{states: map[Key]*State{}} }

// Notify has each observer called after every change, once Get shows it. It
// must be called before the cache is filled.
func (c *Cache) Notify(observers ...func(Change)) {
	c.observers = append(c.observers, observers...)
}

// Get returns the latest state seen of an object.
func (c *Cache) Get(key Key) (State, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if state, ok := c.states[key]; ok {
		return *state, true
	}
	return State{}, false
}

// Put records a new or changed object.
func (c *Cache) Put(object *Object) {
	c.mu.Lock()
	state, known := c.states[object.Key]
	if !known {
		state = &State{}
		c.states[object.Key] = state
	}
	before := *state
	object.witness(before, time.Now())
	*state = object.State
	c.mu.Unlock()

	c.publish(Change{Object: object, Before: before, Rerouted: !known || before.routing != object.routing})
}

// Delete forgets an object.
func (c *Cache) Delete(key Key) {
	c.mu.Lock()
	state, known := c.states[key]
	delete(c.states, key)
	c.mu.Unlock()

	if known {
		c.publish(Change{Object: &Object{State: *state}, Before: *state, Deleted: true, Rerouted: true})
	}
}

func (c *Cache) publish(change Change) {
	for _, observe := range c.observers {
		observe(change)
	}
}

// Where returns the states that match, in no order.
func (c *Cache) Where(match func(*State) bool) []State {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var found []State
	for _, state := range c.states {
		if match(state) {
			found = append(found, *state)
		}
	}
	return found
}

// StepOf returns an Application's step in a RollingSync, or 0 if it is in none.
func (c *Cache) StepOf(app State) int {
	owner, owned := app.OwnerKey()
	if !owned {
		return 0
	}
	set, _ := c.Get(owner)
	return set.Steps[app.Name]
}
