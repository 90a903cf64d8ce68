package handlers

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/history"
	"github.com/refnudge/refnudge/internal/hooks"
	"github.com/refnudge/refnudge/internal/intake"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/scm"
)

// The refusals that are not a sender's. The values are stable.
const (
	tooLarge    scm.Code = "too_large"
	overloaded  scm.Code = "overloaded"
	incomplete  scm.Code = "incomplete_body"
	notSynced   scm.Code = "not_synced"
	wrongMethod scm.Code = "method_not_allowed"
	notFound    scm.Code = "not_found"
)

type failure struct {
	Code    scm.Code `json:"code"`
	Message string   `json:"message"`
}

func statusOf(code scm.Code) int {
	switch code {
	case scm.NoSecret, scm.NotVerified:
		return http.StatusUnauthorized
	case hooks.OutOfScope:
		return http.StatusForbidden
	case notFound:
		return http.StatusNotFound
	case wrongMethod:
		return http.StatusMethodNotAllowed
	case tooLarge:
		return http.StatusRequestEntityTooLarge
	case overloaded, notSynced:
		return http.StatusServiceUnavailable
	default:
		return http.StatusBadRequest
	}
}

func refuseBody(err error) *scm.Refusal {
	switch {
	case errors.Is(err, intake.ErrTooLarge):
		return &scm.Refusal{Code: tooLarge, Message: err.Error() + ": push fewer commits at a time"}
	case errors.Is(err, intake.ErrDropped):
		return &scm.Refusal{Code: overloaded, Message: err.Error() + ": deliver again shortly"}
	default:
		return &scm.Refusal{Code: incomplete, Message: "the body was cut short, or came too slowly"}
	}
}

func writeFailure(w http.ResponseWriter, code scm.Code, message string) {
	status := statusOf(code)
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "5")
	}
	writeJSON(w, status, &failure{code, message})
}

const wrongPath = "nothing is served here: check the hook's URL against REFNUDGE_WEBHOOK_PATH and the names of hooks"

// NotFound answers a path that is not served.
func NotFound(w http.ResponseWriter, _ *http.Request) { writeFailure(w, notFound, wrongPath) }

// Misdirected answers a POST to such a path. It may be a hook with a wrong URL, so it
// counts as a rejection. The path is not kept, since it may hold a secret.
func (h *Webhook) Misdirected(w http.ResponseWriter, r *http.Request) {
	refused := &scm.Refusal{Code: notFound, Message: wrongPath}
	if sender := h.Receiver.Claimed(&scm.Delivery{Header: r.Header}); sender != nil {
		refused.Sender = sender.Name
	}
	h.reject(w, r, "", time.Now(), refused)
}

// MethodNotAllowed answers a method that its path does not take.
func MethodNotAllowed(webhookPath string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		allowed := "GET, HEAD, OPTIONS"
		if r.URL.Path == webhookPath {
			allowed += ", POST"
		}
		w.Header().Set("Allow", allowed)
		writeFailure(w, wrongMethod, "use POST on the webhook path for a delivery, and GET for a health check")
	}
}

func (h *Webhook) reject(w http.ResponseWriter, r *http.Request, hook string, received time.Time, refused *scm.Refusal) {
	sender, status := cmp.Or(refused.Sender, "unknown"), statusOf(refused.Code)
	h.count(received, hook, sender, "unknown", string(refused.Code))
	h.Rejections.Add(history.Rejection{
		Received: received, Remote: r.RemoteAddr, Hook: hook, Sender: sender, Status: status, Code: string(refused.Code), Message: refused.Message,
	})
	if h.rejectionLog.Allow() {
		named := zap.Skip()
		if hook != "" {
			named = zap.String("hook", hook)
		}
		h.Log.Warn("delivery rejected",
			named, zap.String("sender", sender), zap.Int("status", status), zap.String("outcome", string(refused.Code)),
			zap.String("message", refused.Message), zap.String("remote", r.RemoteAddr),
			zap.Dict("unverified", zap.String("delivery", refused.ID), zap.String("forwardedFor", limits.Clip(r.Header.Get("X-Forwarded-For")))),
			zap.Int64("unloggedBefore", h.unlogged.Swap(0)))
	} else {
		h.unlogged.Add(1)
	}

	if refused.Code != tooLarge {
		writeFailure(w, refused.Code, refused.Message)
		return
	}
	// The caller is still sending, and closing on it would reset the connection
	// before it reads the reply. So the rest is read and thrown away.
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	w.Header().Set("Connection", "close")
	writeFailure(w, refused.Code, refused.Message)
	_ = control.Flush()
	_, _ = io.CopyN(io.Discard, r.Body, limits.MaxDiscarded)
}
