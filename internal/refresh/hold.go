package refresh

import (
	"maps"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/controller"
)

// longestHold covers a usual sync, and is little beside the rest of a large push.
const longestHold = 3 * time.Second

// hold keeps a delivery's other Applications back until its changed ones have
// synced, so that Argo CD has nothing else to do meanwhile.
type hold struct {
	gate
	unsynced map[argocd.Key]bool
}

func (h *hold) holds() bool { return h != nil && len(h.unsynced) > 0 }

func (r *Refresher) holdFor(changed map[argocd.Key]bool) *hold {
	h := &hold{unsynced: maps.Clone(changed)}
	r.holding[h] = struct{}{}
	r.after(longestHold, func(time.Time) { r.endHold(h) })
	return h
}

// noteSynced takes an object that has no job.
func (r *Refresher) noteSynced(state argocd.State) {
	if controller.WillSync(state) {
		return
	}
	for h := range r.holding {
		if delete(h.unsynced, state.Key); !h.holds() {
			r.endHold(h)
		}
	}
}

func (r *Refresher) endHold(h *hold) {
	delete(r.holding, h)
	h.unsynced = nil
	r.open(&h.gate)
}
