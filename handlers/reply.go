package handlers

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	json "github.com/go-json-experiment/json/v1"
	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/dispatch"
	"github.com/refnudge/refnudge/internal/forward"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/match"
)

// loggedObjects keeps a log line short; the status page has more.
const loggedObjects = 10

// reply is the answer to an accepted delivery, as a Git host's delivery log shows it.
type reply struct {
	Outcome delivery.Answer `json:"outcome"`
	Message string          `json:"message"`
	delivery.Summary
	Decisions []delivery.Decision `json:"decisions,omitempty"`
	Forwarded []forward.Result    `json:"forwarded,omitempty"`

	status int
}

func newReply(receipt dispatch.Receipt) *reply {
	d := receipt.Delivery
	r := &reply{Summary: d.Summarise(), Decisions: d.Worded(receipt.Steps), Forwarded: receipt.Forwarded, status: http.StatusOK}
	objects := plural(r.Matched, "object")
	unwritten := r.Matched > len(receipt.Steps) || slices.Contains(receipt.Steps, delivery.Pending) || slices.Contains(receipt.Steps, delivery.Waiting)
	switch {
	case r.Ignored != "":
		r.Outcome, r.Message, r.Ignored = delivery.Ignored, "ignored: "+r.Ignored, ""
	case slices.ContainsFunc(r.Forwarded, func(result forward.Result) bool { return result.Result == forward.Dropped }):
		r.Outcome, r.Message, r.status = delivery.Accepted, "accepted, but dropped for a target that is owed too much already", http.StatusAccepted
	case r.Matched == 0 && receipt.Unsafe != nil:
		r.Outcome, r.status = delivery.Accepted, http.StatusAccepted
		r.Message = "accepted: refnudge is forwarding it, but would not finish if it crashed, because it cannot write its journal: " + limits.Clip(receipt.Unsafe.Error())
	case r.Matched == 0 && slices.ContainsFunc(r.Forwarded, func(result forward.Result) bool { return !result.Idle() }):
		r.Outcome, r.Message = delivery.Forwarded, "nothing here is affected; it is for "+plural(len(r.Forwarded), "target")
	case r.Matched == 0:
		r.Outcome, r.Message = delivery.NoMatch, "no Application or ApplicationSet is affected"
	case receipt.Steps[0] == delivery.WouldRefresh:
		r.Outcome, r.Message = delivery.DryRun, "would refresh "+objects
	case receipt.Unsafe != nil:
		r.Outcome, r.status = delivery.Accepted, http.StatusAccepted
		r.Message = "accepted: refnudge is refreshing " + objects + ", but would not finish if it crashed, because it cannot write its journal"
		if d.Event.Verified {
			r.Message += ": " + limits.Clip(receipt.Unsafe.Error())
		}
	case unwritten:
		r.Outcome, r.Message = delivery.Refreshed, "refreshing "+objects+", what changed first"
	default:
		r.Outcome, r.Message = delivery.Refreshed, "refreshed "+objects
	}
	return r
}

func plural(count int, noun string) string {
	switch last := noun[len(noun)-1]; {
	case count == 1:
	case last == 'h' || last == 's':
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}

// accept logs the whole answer, and replies with what the sender may be told of it.
func (h *Webhook) accept(w http.ResponseWriter, r *http.Request, d *delivery.Delivery, nearest []match.Decision, answer, told *reply) {
	var refreshed, misses []string
	for _, decision := range answer.Decisions[:min(answer.Matched, len(answer.Decisions), loggedObjects)] {
		refreshed = append(refreshed, decision.String())
	}
	for _, miss := range nearest {
		misses = append(misses, miss.Key().String()+": "+miss.Reason())
	}
	if !d.Event.Verified {
		// Anyone may be calling, so no object is named.
		told.Decisions = nil
	}
	// A copy that shared another's work still has an id of its own in the sender's log.
	answer.SenderID, told.SenderID = d.Event.ID, d.Event.ID
	writeJSON(w, told.status, told)

	took := h.count(d.Received, answer.Hook, answer.Sender, string(answer.Event), string(answer.Outcome))
	h.Log.Info("delivery", append(answer.LogFields(),
		zap.Bool("verified", d.Event.Verified), zap.Int("status", told.status), zap.String("outcome", string(answer.Outcome)), zap.String("message", answer.Message),
		zap.Int("nearMisses", answer.NearMisses), zap.Strings("objects", refreshed), zap.Strings("misses", misses),
		zap.String("remote", r.RemoteAddr), zap.Duration("seconds", took))...)
}

func (h *Webhook) count(received time.Time, hook, sender, event, outcome string) time.Duration {
	took := time.Since(received)
	h.Metrics.Deliveries.WithLabelValues(hook, sender, event, outcome).Inc()
	h.Metrics.ReplyDuration.Observe(took.Seconds())
	return took
}

func writeJSON[Body any](w http.ResponseWriter, status int, body *Body) {
	// The reply types hold nothing that can fail to encode.
	text, _ := json.Marshal(body)
	text = append(text, '\n')
	header := w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Length", strconv.Itoa(len(text)))
	w.WriteHeader(status)
	_, _ = w.Write(text) //nolint:gosec // It is JSON, sent with nosniff.
}
