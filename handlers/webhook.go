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
	"github.com/refnudge/refnudge/internal/hooks"
	"github.com/refnudge/refnudge/internal/intake"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/metrics"
	"github.com/refnudge/refnudge/internal/progress"
	"github.com/refnudge/refnudge/internal/scm"
)

// Parts are what the handlers work with.
type Parts struct {
	Receiver   *scm.Receiver
	Hooks      *hooks.Registry
	Index      *match.Index
	Dispatcher *dispatch.Dispatcher
	History    *history.History
	Rejections *history.Rejections
	// Progress is nil where there is no cluster.
	Progress *progress.Reporter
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
	polls        chan struct{}
}

// NewWebhook returns the handler for POST requests on the webhook path.
func NewWebhook(parts Parts) *Webhook {
	return &Webhook{
		Parts: parts, bodies: intake.NewBodies(), polls: make(chan struct{}, limits.QuestionsAtOnce),
		rejectionLog: rate.NewLimiter(rate.Every(limits.RejectionLogEvery), limits.RejectionLogBurst),
	}
}

func (h *Webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.serve(w, r, &hooks.Hook{Receiver: h.Receiver})
}

// Named returns the handler of a named hook, or nil if there is no such hook.
func (h *Webhook) Named(name string) http.Handler {
	hook := h.Hooks.Named(name)
	if hook == nil {
		return nil
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { h.serve(w, r, hook) })
}

func (h *Webhook) serve(w http.ResponseWriter, r *http.Request, hook *hooks.Hook) {
	received := time.Now()
	m, refused := h.receive(r, hook)
	switch {
	case refused != nil:
	case m.IsPoll():
		refused = h.answerPoll(w, r, m)
	default:
		refused = h.deliver(w, r, delivery.New(m.Event, received))
	}
	if refused != nil {
		h.reject(w, r, hook.Name, received, refused)
	}
}

// receive returns an authentic message that can be acted on now, or a refusal.
func (h *Webhook) receive(r *http.Request, hook *hooks.Hook) (m scm.Message, refused *scm.Refusal) {
	err := h.bodies.Read(intake.CallerOf(r.Context()), r.Body, r.ContentLength, func(body []byte) bool {
		m, refused = hook.Receiver.Receive(&scm.Delivery{Header: r.Header, Body: body, Query: r.URL.Query()})
		return refused == nil
	})
	if err != nil {
		return m, refuseBody(err)
	}
	if refused == nil {
		refused = hook.Admit(&m.Event)
	}
	if refused != nil || m.Event.Ignored != "" {
		return m, refused
	}
	if reason := h.Unsynced(); reason != "" {
		return m, refuse(&m.Event, notSynced, "refnudge has not yet read the cluster ("+reason+"): see its log, and deliver again")
	}
	return m, nil
}

func (h *Webhook) deliver(w http.ResponseWriter, r *http.Request, d *delivery.Delivery) *scm.Refusal {
	receipt, err := h.Dispatcher.Dispatch(d)
	if err != nil {
		return refuse(&d.Event, overloaded, err.Error()+": deliver again shortly")
	}
	answer := newReply(receipt)
	h.History.Replied(receipt.Delivery, answer.Outcome)
	told := answer
	if len(d.Event.Scopes) > 0 {
		told = newReply(disclosed(receipt))
	}
	h.accept(w, r, d, receipt.Misses, answer, told)
	return nil
}

// answerPoll serves refnudge send --wait. It is neither logged nor counted as a delivery.
func (h *Webhook) answerPoll(w http.ResponseWriter, r *http.Request, m scm.Message) *scm.Refusal {
	if h.Progress == nil {
		return refuse(&m.Event, scm.Malformed, "this refnudge reads manifests and no cluster, so there is nothing to wait for")
	}
	select {
	case h.polls <- struct{}{}:
	case <-r.Context().Done():
		return nil
	}
	report := h.Progress.Report(&m.Event, m.Accepted())
	<-h.polls
	writeJSON(w, http.StatusOK, &report)
	return nil
}

func refuse(e *event.Event, code scm.Code, message string) *scm.Refusal {
	return &scm.Refusal{Sender: e.Sender, ID: e.ID, Code: code, Message: message}
}
