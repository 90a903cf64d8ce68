package event

import "slices"

// Route is the way that a forwarded event has come.
type Route struct {
	// Delivery and SenderID are its ids at the first refnudge.
	Delivery string `json:"delivery,omitempty"`
	SenderID string `json:"senderId,omitempty"`
	// Accepted is when that one received it, in nanoseconds since 1970.
	Accepted int64 `json:"accepted,omitzero"`
	// Hops counts the times that it was forwarded.
	Hops int `json:"hops,omitzero"`
	// Told has a digest of each URL that some refnudge on the way sends it to.
	Told []string `json:"told,omitempty"`
}

// After returns a route that reaches all that r or an earlier one would.
func (r Route) After(earlier Route) Route {
	r.Accepted, r.Hops = min(r.Accepted, earlier.Accepted), min(r.Hops, earlier.Hops)
	r.Told = slices.DeleteFunc(slices.Clone(r.Told), func(told string) bool { return !slices.Contains(earlier.Told, told) })
	return r
}
