package scm

import (
	"bytes"
	"net/http"
	"net/url"
)

// Delivery is a request as it arrived.
type Delivery struct {
	Header http.Header
	Body   []byte
	// Query may hold a secret, so it is never logged or shown.
	Query url.Values

	// Each of these is worked out once, when it is first needed.
	payload, shortened []byte
	outline            outline

	// layouts are lent by the sender that decodes it, and lost is what that left out.
	layouts *layouts
	lost    losses
}

// json returns the payload: the body, or the field that a form holds it in.
// Content-Type is no guide, because curl labels JSON as a form.
func (d *Delivery) json() []byte {
	if d.payload == nil {
		d.payload = bytes.TrimPrefix(d.Body, []byte("\ufeff"))
		if form, ok := bytes.CutPrefix(d.Body, []byte("payload=")); ok {
			field, _, _ := bytes.Cut(form, []byte("&"))
			// A broken form leaves the payload empty, which then fails to decode.
			text, _ := url.QueryUnescape(string(field))
			d.payload = []byte(text)
		}
	}
	return d.payload
}

// readable returns the payload as the JSON library may see it.
func (d *Delivery) readable() []byte {
	if d.shortened == nil {
		d.shortened = shorten(d.json())
	}
	return d.shortened
}

// decodeAs fills a payload type and turns it into an event. The type names only
// the fields that toEvent reads, each with its exact name in a json tag.
func decodeAs[Payload any](d *Delivery, toEvent func(*Payload) draft) (draft, error) {
	var (
		payload Payload
		err     error
	)
	if d.lost, err = read(d.readable(), &payload, d.layouts); err != nil {
		return draft{}, err
	}
	return toEvent(&payload), nil
}
