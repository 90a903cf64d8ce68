// Package handlers turns HTTP requests into replies: the webhook and the status page.
package handlers

import (
	"net/http"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/dispatch"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/history"
	"github.com/refnudge/refnudge/internal/intake"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/metrics"
	"github.com/refnudge/refnudge/internal/scm"
)

// Parts are what the handlers work with.
type Parts struct {
	Receiver   *scm.Receiver
	Index      *match.Index
	Dispatcher *dispatch.Dispatcher
	History    *history.History
	// Unsynced returns a reason code until the index is whole.
	Unsynced func() string
	Metrics  *metrics.Metrics
	Log      *zap.Logger
}

// Webhook handles deliveries.
type Webhook struct {
	Parts
	bodies       *intake.Bodies
	rejectionLog *rate.Limiter
	unlogged     atomic.Int64
}

// NewWebhook returns the handler for POST requests on the webhook path.
func NewWebhook(parts Parts) *Webhook {
	return &Webhook{Parts: parts, bodies: intake.NewBodies(), rejectionLog: rate.NewLimiter(rate.Every(limits.RejectionLogEvery), limits.RejectionLogBurst)}
}

func (h *Webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	received := time.Now()
	e, refused := h.receive(r)
	if refused != nil {
		h.reject(w, r, received, refused)
		return
	}
	receipt, err := h.Dispatcher.Dispatch(delivery.New(e, received))
	if err != nil {
		h.reject(w, r, received, &scm.Refusal{Sender: e.Sender, Code: overloaded, Message: err.Error() + ": deliver again shortly"})
		return
	}
	answer := newReply(receipt)
	h.History.Replied(receipt.Delivery, answer.Outcome, receipt.Steps)
	h.accept(w, r, received, answer, e.Verified)
}

// receive returns an authentic event that can be acted on now, or a refusal.
func (h *Webhook) receive(r *http.Request) (e event.Event, refused *scm.Refusal) {
	err := h.bodies.Read(intake.CallerOf(r.Context()), r.Body, r.ContentLength, func(body []byte) bool {
		e, refused = h.Receiver.Receive(&scm.Delivery{Header: r.Header, Body: body})
		return refused == nil
	})
	if err != nil {
		return e, refuseBody(err)
	}
	if refused != nil || e.Ignored != "" {
		return e, refused
	}
	if reason := h.Unsynced(); reason != "" {
		return e, &scm.Refusal{Sender: e.Sender, Code: notSynced,
			Message: "refnudge has not yet read the cluster (" + reason + "): see its log, and deliver again"}
	}
	return e, nil
}
