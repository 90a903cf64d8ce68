package forward

import (
	"crypto/sha256"
	"errors"
	"strings"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/controller"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/progress"
	"github.com/refnudge/refnudge/internal/scm"
)

// inquiry is one job's polls of one target.
type inquiry struct {
	// objects are from the last answer.
	objects []progress.Object
	askedAt time.Time
	// asking is the size of the poll that is under way, if one is.
	asking int
	hook   string
}

// Report returns what the targets last said of a delivery, and asks them again for the
// job's next poll. So no poll waits on the network, or for itself around a loop.
func (f *Forwarder) Report(e *event.Event, accepted time.Time) (objects []progress.Object) {
	targets, onward := f.next(e)
	if len(targets) == 0 {
		return nil
	}
	poll := f.wrap(*e, onward, accepted.UnixNano())
	key := sha256.Sum256(poll.Body)

	f.mu.Lock()
	defer f.mu.Unlock()
	for _, target := range targets {
		if l := f.linkTo(target); f.Journal.Forwarded(target.Name, e, accepted) {
			objects = append(objects, f.inquire(l, e.Hook, string(key[:]), poll)...)
		} else if l.failure != "" {
			objects = append(objects, waiting(target.Name, "it has not taken the delivery: "+l.failure)...)
		} else {
			objects = append(objects, waiting(target.Name, "it may not have the delivery yet")...)
		}
	}
	return objects
}

func (f *Forwarder) inquire(l *link, hook, key string, poll *scm.Delivery) []progress.Object {
	to, q := l.endpoint, l.inquiries[key]
	jobs, ofHook, inFlight := len(l.inquiries), 0, 0
	for _, other := range l.inquiries {
		if other.hook == hook {
			ofHook, inFlight = ofHook+1, inFlight+other.asking
		}
	}
	if q == nil {
		if jobs >= limits.InquiriesPerTarget || (hook != "" && ofHook >= limits.InquiriesPerTarget/limits.HookShares) {
			return waiting(to.Name, "too many jobs are waiting for it")
		}
		q = &inquiry{objects: waiting(to.Name, "it has not answered yet"), hook: hook}
		l.inquiries[key] = q
	}
	if q.askedAt = time.Now(); q.asking == 0 && inFlight < limits.PollsInFlight {
		q.asking = len(poll.Body)
		go func() {
			said, err := to.post(f.life, poll)
			for i := range said.Objects {
				// It is not cleaned as a path, or a target could speak for another.
				said.Objects[i].Cluster = strings.TrimSuffix(to.Name+"/"+said.Objects[i].Cluster, "/")
			}
			if err == nil && said.Objects == nil {
				err = errors.New("its answer is no report")
			}
			if err != nil && !errors.Is(err, errOutOfScope) {
				said.Objects = waiting(to.Name, limits.Clip(err.Error()))
			}
			f.mu.Lock()
			defer f.mu.Unlock()
			q.objects, q.asking = said.Objects, 0
		}()
	}
	return q.objects
}

// waiting is the row that stands for a target's objects while they are not known.
func waiting(target, why string) []progress.Object {
	return []progress.Object{{
		Cluster: target, Key: argocd.Key{Kind: "Target", Name: target}, Outcome: controller.Outcome{Word: controller.Waiting, Detail: why},
	}}
}
