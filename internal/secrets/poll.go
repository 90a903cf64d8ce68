package secrets

import (
	"context"
	"time"
)

// Poll calls reread every second until ctx ends. A plain re-read follows the kubelet's
// ..data link swap and works on every file system; change notifications do neither.
func Poll(ctx context.Context, reread func()) {
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ticks:
			reread()
		case <-ctx.Done():
			return
		}
	}
}
