package hooks

import (
	"sync"
	"sync/atomic"

	"github.com/refnudge/refnudge/internal/secrets"
)

// keyring reads a hook's secrets only when they are needed, so that an idle hook costs no reads.
type keyring struct {
	expired atomic.Bool
	// mu makes callers wait for a read that has begun, so none is given a revoked secret.
	mu    sync.Mutex
	store *secrets.Store
}

func (k *keyring) expire() { k.expired.Store(true) }

func (k *keyring) current() secrets.Set {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.expired.Swap(false) {
		k.store.Reload()
	}
	return k.store.Current()
}
