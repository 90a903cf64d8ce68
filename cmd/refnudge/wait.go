package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/forward"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/progress"
	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/secrets"
)

const (
	pollEvery = time.Second

	exitTimedOut exitCode = 2
	exitFailed   exitCode = 3
)

// waiter sends a delivery, and polls until Argo CD has got far enough with it.
type waiter struct {
	endpoint endpoint
	sender   *scm.Sender
	secrets  secrets.Set
	tally    *progress.Tally
	narrator *narrator
}

// receipt is as much of a reply as waiting needs.
type receipt struct {
	Outcome   delivery.Answer  `json:"outcome"`
	Message   string           `json:"message"`
	Received  time.Time        `json:"received"`
	Forwarded []forward.Result `json:"forwarded"`
}

// wait returns nil once the tally is no longer pending, or else why it stopped.
func (w *waiter) wait(ctx context.Context, request *scm.Delivery) error {
	e, err := w.sender.Decode(request)
	if err != nil {
		return err
	}
	if e.Kind == event.Push && e.Ignored == "" && e.Commit() == "" {
		return errors.New("--wait needs the pushed commit: give --commit, or a payload that names one")
	}
	reply, err := insist[receipt](ctx, w, request)
	switch {
	case err != nil:
		return err
	case !reply.Outcome.Working():
		return fmt.Errorf("there is nothing to wait for: %s", limits.Clip(reply.Message))
	case reply.Received.IsZero():
		return errors.New("the delivery was accepted, but that server is too old for --wait: upgrade it")
	}
	for _, target := range reply.Forwarded {
		if target.Result == forward.Dropped {
			return fmt.Errorf("the target %q will not get the delivery: %q", limits.Clip(target.Name), limits.Clip(target.Error))
		}
	}
	w.narrator.say(reply.Message)

	poll := w.sender.Wrap(scm.Message{Event: e, Since: reply.Received.UnixNano()})
	for {
		report, err := insist[progress.Report](ctx, w, poll)
		if err != nil {
			return err
		}
		w.narrator.tell(w.tally, w.tally.Add(report))
		if w.tally.Standing() != progress.Pending {
			return nil
		}
		if err := rest(ctx); err != nil {
			return err
		}
	}
}

// insist posts until it gets an answer, or an error that will not pass.
func insist[Body any](ctx context.Context, w *waiter, request *scm.Delivery) (Body, error) {
	for {
		// Some signatures expire.
		w.sender.Sign(request, w.secrets)
		body, err := exchange[Body](ctx, w.endpoint, request)
		if _, passing := errors.AsType[passingError](err); !passing {
			return body, err
		}
		if ctx.Err() == nil {
			w.narrator.retrying(err)
		}
		if err := rest(ctx); err != nil {
			return body, err
		}
	}
}

func rest(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pollEvery):
		return nil
	}
}
