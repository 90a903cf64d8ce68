package argocd

import (
	"errors"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// routineFor is how long a feed may get only routine refusals before it counts as failed.
const routineFor = 30 * time.Second

// health tells the gauge, the log and readiness how a feed is doing.
type health struct {
	kind  Kind
	gauge prometheus.Gauge
	log   *zap.Logger

	mu     sync.Mutex
	listed bool
	// failure is a reason code, or empty while the watch works.
	failure string
	// refusedSince is the first routine refusal since the watch last worked.
	refusedSince time.Time
}

// unready is empty once the feed has listed, and a reason code until then.
func (h *health) unready() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.listed {
		return ""
	}
	return h.failure
}

func (h *health) current() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.failure
}

func (h *health) markListed() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listed = true
}

func (h *health) works() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.refusedSince = time.Time{}
	if h.failure != "" {
		h.failure = ""
		h.gauge.Set(1)
		h.log.Info("watching")
	}
}

// fails logs each change of reason once.
func (h *health) fails(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	reason, routine := diagnose(err)
	if routine && h.refusedSince.IsZero() {
		h.refusedSince = time.Now()
		h.log.Info("the watch was interrupted; catching up", zap.Error(err))
	}
	if reason == h.failure || (routine && time.Since(h.refusedSince) < routineFor) {
		return
	}
	h.failure = reason
	if reason == noCRDs {
		h.gauge.Set(1)
		h.log.Warn("the CRD " + h.kind.resource() + "." + group + " is not installed; it is picked up when it is")
		return
	}
	h.gauge.Set(0)
	h.log.Error("cannot watch; retrying", zap.String("reason", reason), zap.Error(err))
}

// diagnose gives an error's reason code, and whether a sound cluster does that now and then.
func diagnose(err error) (reason string, routine bool) {
	switch {
	case apierrors.IsTooManyRequests(err):
		return throttled, true
	case apierrors.IsResourceExpired(err), apierrors.IsGone(err), errors.Is(err, errEndedAtOnce):
		return watchFailed, true
	case errors.Is(err, errNotInstalled), apierrors.IsNotFound(err):
		return noCRDs, false
	case errors.Is(err, errNotPermitted), apierrors.IsForbidden(err), apierrors.IsUnauthorized(err):
		return forbidden, false
	case errors.Is(err, errUnreadable), errors.Is(err, errEvent):
		return watchFailed, false
	default:
		return unreachable, false
	}
}
