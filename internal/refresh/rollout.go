package refresh

import "github.com/refnudge/refnudge/internal/argocd"

// rollout keeps the Applications of one RollingSync set in step order. Argo CD goes
// by each one's own status, and would sync a later step that saw the commit first.
type rollout struct {
	set argocd.Key
	// unfinished counts the jobs of each step.
	unfinished map[int]int
	waiting    gate
}

// stepOf is 0 for an Application that is in no RollingSync.
func (r *Refresher) stepOf(app argocd.State) (argocd.Key, int) {
	owner, owned := app.OwnerKey()
	if !owned {
		return owner, 0
	}
	set, _ := r.Cache.Get(owner)
	return owner, set.Steps[app.Name]
}

// lastSteps has, for each set, the last step among some Applications.
func (r *Refresher) lastSteps(apps map[argocd.Key]bool) map[argocd.Key]int {
	last := map[argocd.Key]int{}
	for key := range apps {
		app, _ := r.Cache.Get(key)
		set, step := r.stepOf(app)
		last[set] = max(last[set], step)
	}
	return last
}

func (r *Refresher) joinRollout(j *job, app argocd.State) {
	set, step := r.stepOf(app)
	if j.rollout != nil || step == 0 {
		return
	}
	if r.rollouts[set] == nil {
		r.rollouts[set] = &rollout{set: set, unfinished: map[int]int{}}
	}
	j.rollout, j.step = r.rollouts[set], step
	j.rollout.unfinished[step]++
}

func (r *Refresher) leaveRollout(j *job) {
	in := j.rollout
	if in == nil {
		return
	}
	if in.unfinished[j.step]--; in.unfinished[j.step] == 0 {
		delete(in.unfinished, j.step)
		r.open(&in.waiting)
	}
	if len(in.unfinished) == 0 {
		delete(r.rollouts, in.set)
	}
}

func (j *job) waitsForEarlierStep() bool {
	if j.rollout != nil {
		for step := range j.rollout.unfinished {
			if step < j.step {
				return true
			}
		}
	}
	return false
}
