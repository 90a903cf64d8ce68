package scm

import (
	"fmt"
	"slices"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/secrets"
)

// Code says why a delivery was refused. The values are stable.
type Code string

// The reasons to refuse a delivery.
const (
	UnknownSender Code = "unknown_sender"
	NoSecret      Code = "no_secret"
	NotVerified   Code = "not_verified"
	Malformed     Code = "malformed"
)

// Refusal is why a delivery was not taken. It quotes nothing from the request.
type Refusal struct {
	// Sender is who the request claims to be, if it claims to be anyone.
	Sender  string
	Code    Code
	Message string
}

// Access is how a sender's deliveries are admitted just now.
type Access string

// The states of a sender.
const (
	Closed   Access = "closed"
	Signed   Access = "signed"
	Unsigned Access = "unsigned"
)

// Receiver turns requests into authentic events.
type Receiver struct {
	senders  Senders
	secrets  func() secrets.Set
	unsigned []string
}

// NewReceiver returns a Receiver that lets the senders named in unsigned
// deliver unverified, for as long as they have no secret.
func NewReceiver(senders Senders, current func() secrets.Set, unsigned []string) (*Receiver, error) {
	for _, name := range unsigned {
		if _, err := senders.Named(name); err != nil {
			return nil, err
		}
	}
	return &Receiver{senders: senders, secrets: current, unsigned: unsigned}, nil
}

// Senders returns the senders that it knows.
func (r *Receiver) Senders() Senders { return r.senders }

// Receive recognises, verifies and decodes a delivery, in that order.
func (r *Receiver) Receive(d *Delivery) (event.Event, *Refusal) {
	found := slices.IndexFunc(r.senders, func(s *Sender) bool { return s.recognises(d) })
	if found < 0 {
		return event.Event{}, &Refusal{Code: UnknownSender,
			Message: "the request is from no known sender: check that no proxy drops its event header, such as X-GitHub-Event"}
	}
	sender := r.senders[found]

	access := r.Access(sender)
	key := sender.keyInUse(r.secrets())
	switch {
	case access == Closed:
		return event.Event{}, &Refusal{sender.Name, NoSecret,
			fmt.Sprintf("%s has no usable secret: set %s, or put %s in REFNUDGE_SECRETS_DIR", sender.Name, key.EnvVar(), key)}
	case access == Signed && !sender.verifies(d, r.secrets()):
		return event.Event{}, &Refusal{sender.Name, NotVerified,
			fmt.Sprintf("the signature or credentials are missing or wrong: give the hook the secret in %s (%s)", key, key.EnvVar())}
	}

	e, err := sender.Decode(d)
	if err != nil {
		return event.Event{}, &Refusal{sender.Name, Malformed, err.Error()}
	}
	e.Verified = access == Signed
	return e, nil
}

// Access says how the sender's deliveries are admitted.
func (r *Receiver) Access(sender *Sender) Access {
	set := r.secrets()
	if sender.hasSecret(set) {
		return Signed
	}
	meantToBeSigned := slices.ContainsFunc(sender.SecretKeys(), func(key secrets.Key) bool { return set[key].Unusable })
	if !meantToBeSigned && slices.Contains(r.unsigned, sender.Name) {
		return Unsigned
	}
	return Closed
}

// keyInUse is the secret to name in a refusal: the first that is set, or the main one.
func (s *Sender) keyInUse(set secrets.Set) secrets.Key {
	configured := slices.IndexFunc(s.proofs, func(p proof) bool { return p.configured(set) })
	return s.proofs[max(configured, 0)].keys()[0]
}

// verifies lets the strongest proof on offer decide, so that a right token
// never excuses a wrong signature.
func (s *Sender) verifies(d *Delivery, set secrets.Set) bool {
	for _, proof := range s.proofs {
		if proof.configured(set) && proof.offered(d) {
			return proof.verify(d, set)
		}
	}
	return false
}
