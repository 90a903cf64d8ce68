package scm

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/refnudge/refnudge/internal/secrets"
)

// Restore makes a delivery of a payload that was saved without its headers.
// An empty senderName or event is worked out from the payload.
func (all Senders) Restore(payload []byte, senderName, event string) (*Sender, *Delivery, error) {
	d := &Delivery{Header: http.Header{"Content-Type": {"application/json"}}, Body: payload}
	var likelyEvent string
	for _, likely := range all {
		if likelyEvent = likely.eventOf(d); likelyEvent != "" {
			senderName = cmp.Or(senderName, likely.Name)
			break
		}
	}
	if senderName == "" {
		return nil, nil, errors.New("cannot tell whose payload this is: check that it is JSON, or give --sender and --event")
	}
	sender, err := all.Named(senderName)
	if err != nil || sender.eventHeader == "" {
		return sender, d, err
	}
	event = cmp.Or(event, sender.eventOf(d), likelyEvent)
	if event == "" {
		return nil, nil, fmt.Errorf("cannot tell which %s event this is: give --event", sender.Name)
	}
	d.Header.Set(sender.eventHeader, event)
	return sender, d, nil
}

// Sign authenticates a delivery as this sender would, in every way for which
// there is a secret. It reports whether there was one.
func (s *Sender) Sign(d *Delivery, set secrets.Set) bool {
	signed := false
	for _, proof := range s.proofs {
		if proof.configured(set) {
			proof.sign(d, set)
			signed = true
		}
	}
	if s.markerHeader != "" && d.Header.Get(s.markerHeader) == "" {
		d.Header.Set(s.markerHeader, "unknown")
	}
	return signed
}
