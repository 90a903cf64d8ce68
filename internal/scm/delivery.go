package scm

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/goccy/go-json"
	"github.com/tidwall/gjson"
)

// Delivery is a request as it arrived.
type Delivery struct {
	Header http.Header
	Body   []byte

	payload []byte
	// mistyped is set once a field of the payload had a type other than expected.
	mistyped bool
}

// json returns the payload: the body, or the field that a form holds it in.
// Content-Type is no guide, because curl labels JSON as a form.
func (d *Delivery) json() []byte {
	if d.payload == nil {
		d.payload = bytes.TrimPrefix(d.Body, []byte("\ufeff"))
		if bytes.HasPrefix(d.Body, []byte("payload=")) {
			// A broken form leaves the payload empty, which then fails to decode.
			form, _ := url.ParseQuery(string(d.Body))
			d.payload = []byte(form.Get("payload"))
		}
	}
	return d.payload
}

// peek reads one field without decoding, or copying, the rest.
func (d *Delivery) peek(path string) gjson.Result {
	return gjson.GetBytes(d.json(), path)
}

// decodeAs fills a payload type and turns it into an event. A field of another
// type is left empty rather than refused: most are never read, and hosts change
// them between versions. Event.check refuses what then lacks a needed field.
func decodeAs[Payload any](d *Delivery, toEvent func(*Payload) draft) (draft, error) {
	var payload Payload
	err := json.Unmarshal(d.json(), &payload)
	if _, d.mistyped = errors.AsType[*json.UnmarshalTypeError](err); err == nil || d.mistyped {
		return toEvent(&payload), nil
	}
	// The library's own messages quote the body, which must stay out of the log.
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return draft{}, fmt.Errorf("it is not valid JSON at byte %d", syntax.Offset)
	}
	return draft{}, errors.New("it holds a value that cannot be read, such as a timestamp")
}
