package controller

import (
	"fmt"
	"time"
)

// phase names the request that a set has had last.
type phase string

const (
	// asked is the request that followed a delivery.
	asked phase = "asked"
	// timing is the second, whose removal shows how long a reconcile can take.
	timing phase = "timing"
	// confirming is a further one for a slow or busy controller, so that the last
	// is not the only one to follow a full pause.
	confirming phase = "confirming"
)

// marker is the value of refnudge/owed, such as "v2 timing 2026-03-04T05:06:07.89Z 0s".
type marker struct {
	phase phase
	// since is when the sequence began.
	since time.Time
	// round is no shorter than a reconcile, once it is known.
	round time.Duration
}

const markerFormat = "v2 %s %s %s"

func (m marker) String() string {
	return fmt.Sprintf(markerFormat, m.phase, m.since.UTC().Format(time.RFC3339Nano), m.round)
}

// parseMarker gives any other text, such as format 1, no phase: a refresh is owed,
// and nothing more is known.
func parseMarker(text string) marker {
	var name, since, round string
	_, scanErr := fmt.Sscanf(text, markerFormat, &name, &since, &round)
	began, timeErr := time.Parse(time.RFC3339Nano, since)
	took, roundErr := time.ParseDuration(round)
	if scanErr != nil || timeErr != nil || roundErr != nil {
		return marker{}
	}
	return marker{phase(name), began, min(max(took, 0), longestRound)}
}
