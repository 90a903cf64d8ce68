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

// lastSteps has, for each set, the last step among some Applications.
func (r *Refresher) lastSteps(apps map[argocd.Key]bool) map[argocd.Key]int {
	last := map[argocd.Key]int{}
	for key := range apps {
		app, _ := r.Cache.Get(key)
		set, _ := app.OwnerKey()
		last[set] = max(last[set], r.Cache.StepOf(app))
	}
	return last
}

func (r *Refresher) joinRollout(j *job, app argocd.State) {
	set, _ := app.OwnerKey()
	step := r.Cache.StepOf(app)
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
