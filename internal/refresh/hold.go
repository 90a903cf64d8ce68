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

func (r *Refresher) holdFor(work *Work, changed map[argocd.Key]bool) *hold {
	r.holding[work] = struct{}{}
	r.after(longestHold, func(time.Time) { r.endHold(work) })
	return &hold{unsynced: maps.Clone(changed)}
}

// noteSynced takes an object that has no job.
func (r *Refresher) noteSynced(state argocd.State) {
	if controller.WillSync(state) {
		return
	}
	for work := range r.holding {
		if delete(work.hold.unsynced, state.Key); !work.hold.holds() {
			r.endHold(work)
		}
	}
}

func (r *Refresher) endHold(work *Work) {
	delete(r.holding, work)
	work.hold.unsynced = nil
	r.open(&work.hold.gate)
}
