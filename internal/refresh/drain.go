package refresh

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/refnudge/refnudge/internal/argocd"
)

// Drain is for a shutdown that cannot leave its work in the journal. It writes each
// request that is owed, while Run goes on, and never waits for Argo CD. It fails if
// any is left.
func (r *Refresher) Drain(ctx context.Context) error {
	r.pace.SetLimit(rate.Inf)
	r.update(func(now time.Time) {
		r.drainBegan = now
		for _, j := range r.jobs {
			if !j.refused {
				j.retryAt = now
			}
			r.touch(j)
		}
	})
	var left leftovers
	_ = wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, func(context.Context) (bool, error) {
		left = r.leftovers()
		return len(left.unwritten) == 0, nil
	})

	if len(left.behindArgoCD) > 0 {
		r.Log.Warn("stopping while a follow-up waits for Argo CD's pending refresh; polling will catch it", names(left.behindArgoCD)...)
	}
	owed := slices.Concat(left.unwritten, left.refused)
	if len(owed) == 0 {
		return nil
	}
	r.Log.Error("stopping with a refresh still owed", names(owed)...)
	return fmt.Errorf("stopped with %d refreshes that could not be written", len(owed))
}

// owesLastRequest reports whether a want has neither a request with Argo CD, nor had one since Drain began.
func (r *Refresher) owesLastRequest(j *job) bool {
	return slices.ContainsFunc(j.wants, func(w *want) bool { return !w.asked && !w.askedAt.After(r.drainBegan) })
}

// leftovers are the objects that are owed that request, by the reason.
type leftovers struct{ unwritten, refused, behindArgoCD []argocd.Key }

func (r *Refresher) leftovers() (left leftovers) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key, j := range r.jobs {
		switch {
		case !r.owesLastRequest(j):
		case j.refused:
			left.refused = append(left.refused, key)
		case !j.writing && !j.standing.remindAt.IsZero():
			left.behindArgoCD = append(left.behindArgoCD, key)
		default:
			left.unwritten = append(left.unwritten, key)
		}
	}
	return left
}

func names(keys []argocd.Key) []zap.Field {
	slices.SortFunc(keys, argocd.Key.Compare)
	return []zap.Field{zap.Stringers("objects", keys[:min(len(keys), 10)]), zap.Int("count", len(keys))}
}
