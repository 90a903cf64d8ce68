package refresh

import (
	"time"

	"github.com/refnudge/refnudge/internal/match"
)

// remote is one place from which Applications read a pushed ref. It may be a mirror
// that does not have the commit yet. Then one Application at a time probes it, and
// the others wait.
type remote struct {
	*match.Goal
	work    *Work
	lineage *lineage

	// arrived is set once any Application has shown the commit.
	arrived bool
	// lagging is set from a request that found an old commit until it has arrived,
	// or the probes are spent.
	lagging bool
	probes  int
	// probing is set while the next probe is scheduled, and prober may go through.
	probing bool
	prober  *job
	waiting gate
}

func (at *remote) spent() bool { return at.probes >= maxTries }

// behind reports whether a request that found an old commit is the remote's fault.
func (at *remote) behind() bool { return !at.arrived && !at.spent() }

func (at *remote) blocks(j *job) bool { return at.lagging && at.prober != j }

func (r *Refresher) waitForRemote(at *remote, j *job) {
	at.waiting.add(j)
	if at.probing {
		return
	}
	at.probing = true
	r.after(pauseBefore(at.probes), func(time.Time) {
		at.probing = false
		if at.probes++; at.spent() {
			// Those that were never asked get their one request now.
			at.lagging = false
			r.open(&at.waiting)
		} else if at.prober = at.waiting.takeFirst(); at.prober != nil {
			// They take turns, so that one odd Application cannot hold up the rest.
			r.touch(at.prober)
			if next := at.waiting.takeFirst(); next != nil {
				r.waitForRemote(at, next)
			}
		}
	})
}

// noteArrival lets the others go on. The sets may have read the old commit too.
func (r *Refresher) noteArrival(at *remote) {
	if at.lagging && at.work.open > 0 {
		sets := at.work.sets()
		for i, set := range sets {
			if set.HasGit {
				r.addSet(at.work, i, len(sets) == 1)
			}
		}
	}
	at.arrived, at.lagging = true, false
	r.open(&at.waiting)
}
