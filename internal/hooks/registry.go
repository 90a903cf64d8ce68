package hooks

import (
	"maps"
	"slices"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/repo"
	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/secrets"
)

// Registry holds the named hooks. A nil one has none.
type Registry struct {
	senders    scm.Senders
	secretsDir string
	log        *zap.Logger
	keyrings   map[string]*keyring
	current    atomic.Pointer[map[string]*Hook]
}

// NewRegistry returns one that is empty until Load.
func NewRegistry(senders scm.Senders, secretsDir string, log *zap.Logger) *Registry {
	r := &Registry{senders: senders, secretsDir: secretsDir, log: log}
	r.Load(nil)
	return r
}

// Load makes these the hooks, and has each read its secrets again when next used. Calls must not overlap.
func (r *Registry) Load(scopes map[string]repo.Scope) {
	hooks, keyrings := make(map[string]*Hook, len(scopes)), make(map[string]*keyring, len(scopes))
	keys := r.senders.SecretKeys()
	for name, scope := range scopes {
		ring, known := r.keyrings[name]
		if known {
			ring.expire()
		} else {
			ring = &keyring{store: secrets.NewHookStore(r.secretsDir, name, keys, r.log)}
		}
		keyrings[name] = ring
		hooks[name] = &Hook{Name: name, Scope: scope, Receiver: scm.NewHookReceiver(r.senders, ring.current, name)}
	}
	r.keyrings = keyrings
	r.current.Store(&hooks)
}

// Named returns the hook of that name, or nil.
func (r *Registry) Named(name string) *Hook {
	if r == nil {
		return nil
	}
	return (*r.current.Load())[name]
}

// All returns the hooks, sorted by name.
func (r *Registry) All() (all []*Hook) {
	if r == nil {
		return nil
	}
	hooks := *r.current.Load()
	for _, name := range slices.Sorted(maps.Keys(hooks)) {
		all = append(all, hooks[name])
	}
	return all
}
