package refresh

import (
	"slices"
	"time"
)

const (
	// A controller has 20 workers unless it was given more, and no use for thousands.
	fewestInFlight, mostInFlight = 8, 512
	// headroom keeps a few requests queued in Argo CD, so that no worker stands idle.
	headroom = 1.25
	// noQueue is the share of its time that a request spends being worked on, above
	// which the rest is noise.
	noQueue = 0.87
	// shortestPatience is how long a request may stand before it is taken for stuck.
	shortestPatience = 3 * time.Second
)

// turn is an Application's place in the feed.
type turn uint8

const (
	noTurn turn = iota
	queued
	queuedFirst
	inFlight
	// overdue has been given its turn, and takes up no room any more.
	overdue
)

// feed hands Applications to Argo CD only as fast as it takes them, so that the next
// push finds its queue short. Like TCP Vegas it reads the capacity from the delay:
// requests take longer once more are in flight than the controller has workers.
type feed struct {
	changed, others gate
	flying, window  int
	// found is set once the window has been wider than the controller.
	found    bool
	yielding bool
	// round has how long each request took, until there are enough to judge by.
	round []time.Duration
	// unqueued is the time that a request takes with no queue, and usual the last round's.
	unqueued, usual time.Duration
}

func newFeed() feed { return feed{window: fewestInFlight} }

// join queues a job, and reports whether it has its turn.
func (f *feed) join(j *job, changed bool) bool {
	switch {
	case j.turn >= inFlight:
		return true
	case changed || j.turn == queuedFirst:
		j.turn = queuedFirst
		f.changed.add(j)
	default:
		j.turn = queued
		f.others.add(j)
	}
	return false
}

// admit returns the jobs that get their turn now. While some delivery's changed
// Applications are on their way it slows to a trickle, which no stream of pushes can stop.
func (f *feed) admit(yield bool) (admitted []*job) {
	room := f.window
	if f.yielding = yield; yield {
		room /= 4
	}
	for _, queue := range []*gate{&f.changed, &f.others} {
		for f.flying < room {
			j := queue.takeFirst()
			if j == nil {
				break
			}
			j.turn, admitted = inFlight, append(admitted, j)
			f.flying++
		}
	}
	if f.flying == 0 {
		// The next push may be to Applications of quite another weight.
		f.window, f.round, f.found, f.usual = fewestInFlight, nil, false, 0
	}
	return admitted
}

// leave ends a job's turn, or its wait for one.
func (f *feed) leave(j *job) {
	f.giveRoom(j)
	if j.turn = noTurn; j.waitsAt == &f.changed || j.waitsAt == &f.others {
		j.waitsAt = nil
	}
}

// giveRoom lets another job take the place of one that is getting nowhere.
func (f *feed) giveRoom(j *job) {
	if j.turn == inFlight {
		j.turn = overdue
		f.flying--
	}
}

// record takes the time from a request to its removal.
func (f *feed) record(took time.Duration) {
	if f.yielding {
		return
	}
	if f.round = append(f.round, took); len(f.round) < f.window {
		return
	}
	// The earlier half may have been asked under the window before.
	latest := f.round[min(len(f.round)/2, len(f.round)-fewestInFlight):]
	slices.Sort(latest)
	f.usual, f.round = max(latest[len(latest)/2], time.Millisecond), nil
	if f.window == fewestInFlight || f.usual < f.unqueued {
		f.unqueued = f.usual
	}

	working := float64(f.unqueued) / float64(f.usual)
	if f.found = (f.found && f.window > fewestInFlight) || working < noQueue; f.found {
		f.window = max(int(float64(f.window)*working*headroom), fewestInFlight)
	} else {
		f.window *= 2
	}
	f.window = min(f.window, mostInFlight)
}

// patience is how long a request may stand.
func (f *feed) patience() time.Duration { return min(max(shortestPatience, 4*f.usual), time.Minute) }
