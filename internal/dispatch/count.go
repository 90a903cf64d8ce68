package dispatch

import (
	"time"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/metrics"
)

// Count returns the listener that keeps the metrics, and logs what is given up.
func Count(instruments *metrics.Metrics, log *zap.Logger) func(delivery.Transition) {
	for _, kind := range argocd.Kinds() {
		// An alert on its increase would miss the first one of a series that starts then.
		instruments.Outcomes.WithLabelValues(string(kind), string(delivery.GaveUp))
	}
	return func(t delivery.Transition) {
		kind := string(t.Key().Kind)
		switch {
		case t.Step == delivery.Stored && t.Requests == 1 && t.Detail == "":
			instruments.StoreDuration.WithLabelValues(kind).Observe(time.Since(t.Delivery.Received).Seconds())
		case t.Step == delivery.PickedUp && t.Detail == "":
			instruments.PickupDuration.WithLabelValues(kind).Observe(time.Since(t.Asked).Seconds())
		case t.Step == delivery.Seen && t.Requests > 0:
			instruments.Outcomes.WithLabelValues(kind, string(delivery.PickedUp)).Inc()
		case t.Step == delivery.Failed:
			instruments.Outcomes.WithLabelValues(kind, string(t.Step)).Inc()
		case t.Step == delivery.GaveUp:
			instruments.Outcomes.WithLabelValues(kind, string(t.Step)).Inc()
			log.Error("giving up on a refresh; Argo CD's polling is all that is left", zap.Stringer("object", t.Key()),
				zap.String("id", t.Delivery.ID), zap.String("commit", t.Delivery.Event.Commit()), zap.String("reason", t.Detail))
		}
	}
}
