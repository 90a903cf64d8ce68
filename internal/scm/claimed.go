package scm

import "net/http"

// Claimed names the sender that a request's headers alone say it is from, if any.
func (r *Receiver) Claimed(header http.Header) string {
	for _, sender := range r.senders {
		if sender.recognises(&Delivery{Header: header}) {
			return sender.Name
		}
	}
	return ""
}
