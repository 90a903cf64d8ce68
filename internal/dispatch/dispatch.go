// Package dispatch takes an authentic event to the point where its sender can be
// answered: matched, under way, and safe from this replica's death.
package dispatch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/forward"
	"github.com/refnudge/refnudge/internal/journal"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/refresh"
)

// Dispatcher has no Refresher, Journal or Forwarder where there is no cluster.
type Dispatcher struct {
	Index     *match.Index
	Refresher *refresh.Refresher
	Journal   *journal.Journal
	Forwarder *forward.Forwarder
	// Begun is told of each delivery before any of its transitions.
	Begun func(*delivery.Delivery)

	lines lines
}

// Receipt is how far a delivery has come by the time of its reply.
type Receipt struct {
	// Delivery is the one that was given, or a copy of it that was waiting already.
	*delivery.Delivery
	// Steps are those of the first targets.
	Steps []delivery.Step
	// Forwarded has a result for each refnudge that is to hear of it.
	Forwarded []forward.Result
	// Unsafe says why killing this replica could still lose some of it.
	Unsafe error
}

// Dispatch matches a delivery and starts its work, which goes on after it returns.
func (x *Dispatcher) Dispatch(d *delivery.Delivery) (Receipt, error) {
	d.ID = cmp.Or(d.Event.Route.Delivery, d.ID)
	if d.Event.Ignored != "" {
		d.Event.Files = nil
		x.Begun(d)
		return Receipt{Delivery: d}, nil
	}
	place, err := x.lines.join(d)
	if err != nil {
		return Receipt{}, err
	}
	if place.delivery != d {
		return x.lines.share(place)
	}
	<-place.turn
	forwarded := x.Forwarder.Start(d)
	work := x.start(d)
	x.lines.leave(d)
	place.receipt = x.secure(d, work, forwarded)
	close(place.done)
	return place.receipt, nil
}

// secure waits for the first writes and the targets, and has the journal take what they leave.
func (x *Dispatcher) secure(d *delivery.Delivery, work *refresh.Work, forwarded func() []forward.Result) Receipt {
	deadline, patience := time.Now().Add(limits.StoreWait), time.After(limits.WriteWait)
	receipt := Receipt{Delivery: d, Forwarded: forwarded()}
	if work == nil {
		receipt.Steps = slices.Repeat([]delivery.Step{delivery.WouldRefresh}, min(len(d.Targets), limits.ShownDecisions))
	} else {
		select {
		case <-work.Written():
		case <-patience:
		}
		receipt.Steps, receipt.Unsafe = x.secureWork(deadline, d, work)
	}
	if receipt.Unsafe == nil && slices.ContainsFunc(receipt.Forwarded, func(r forward.Result) bool { return r.Result == forward.Queued }) {
		receipt.Unsafe = x.save(deadline)
	}
	return receipt
}

// save makes its own context, so that a delivery with nothing to save starts no timer,
// which would wake another thread.
func (x *Dispatcher) save(deadline time.Time) error {
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	return x.Journal.Save(ctx)
}

func (x *Dispatcher) secureWork(deadline time.Time, d *delivery.Delivery, work *refresh.Work) ([]delivery.Step, error) {
	if steps, safe := work.Progress(); safe {
		return steps, nil
	}
	unsaved := x.save(deadline)
	if unsaved != nil {
		work.Hurry()
		// A set is safe once it is written. An Application needs Argo CD's answer.
		if d.Targets[len(d.Targets)-1].Kind == argocd.ApplicationSet {
			select {
			case <-work.Over():
			case <-time.After(time.Until(deadline)):
			}
		}
	}
	steps, safe := work.Progress()
	if safe {
		unsaved = nil
	}
	return steps, unsaved
}

// Resume finishes what another replica accepted, by forwarding or matching it again.
func (x *Dispatcher) Resume(entry journal.Entry) {
	if entry.Target != "" {
		x.Forwarder.Resume(entry)
		return
	}
	x.start(&delivery.Delivery{ID: entry.ID, Received: entry.Received, Event: entry.Event, Resumed: true})
}

// start returns nil if there is nothing to write.
func (x *Dispatcher) start(d *delivery.Delivery) *refresh.Work {
	d.Result = x.Index.Match(&d.Event, limits.ShownDecisions)
	// The record may be kept for long, and the list may be megabytes.
	entry := journal.Entry{ID: d.ID, Received: d.Received, Event: d.Event}
	entry.Event.Route = event.Route{}
	d.Event.Files, d.DryRun = nil, x.Refresher == nil
	x.Begun(d)
	if d.DryRun {
		return nil
	}
	if len(d.Targets)+d.NearMisses > 0 {
		// A push that a path filter stops still tells which commit came after which.
		x.Refresher.Learn(&d.Event)
	}
	if len(d.Targets) == 0 {
		return nil
	}
	return x.Refresher.Start(d, x.Journal.Open(entry))
}

// Stop leaves the unfinished work to another replica or, failing that, writes it all.
func (x *Dispatcher) Stop(ctx context.Context) error {
	if x.Refresher == nil {
		return nil
	}
	handing, cancel := context.WithTimeout(ctx, limits.StoreWait)
	defer cancel()
	if x.Journal.HandOver(handing) == nil {
		return nil
	}
	return errors.Join(x.Refresher.Drain(ctx), x.Forwarder.Unfinished())
}
