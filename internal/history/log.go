package history

import (
	"time"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/controller"
	"github.com/refnudge/refnudge/internal/limits"
)

// LogOutcome returns a Concluded that writes one line, of bounded size, for each delivery.
func LogOutcome(log *zap.Logger) func(Delivery) {
	return func(d Delivery) {
		level := zap.InfoLevel
		var failures []string
		for _, object := range d.Decisions {
			if object.Word == controller.Failed || object.Word == controller.Unknown {
				level, failures = zap.WarnLevel, append(failures, object.String()+": "+limits.Clip(object.Detail))
			}
		}
		var counts []zap.Field
		for word, count := range d.Outcomes {
			counts = append(counts, zap.Int(string(word), count))
		}
		log.Log(level, "outcome", append(d.LogFields(),
			zap.String("outcome", string(d.Headline)), zap.Dict("outcomes", counts...), zap.Strings("failures", failures),
			zap.Duration("seconds", time.Since(d.Received)))...)
	}
}
