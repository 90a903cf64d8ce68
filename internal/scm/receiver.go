package scm

import (
	"fmt"
	"slices"

	"github.com/refnudge/refnudge/internal/limits"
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

// Refusal is why a delivery was not taken. Its Message quotes nothing from the request.
type Refusal struct {
	// Sender is who the request claims to be, if it claims to be anyone.
	Sender string
	// ID is the sender's id for it, which anyone may have written.
	ID      string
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
	// hook is empty for the unnamed one.
	hook string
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

// NewHookReceiver returns a named hook's Receiver, which takes nothing unsigned.
func NewHookReceiver(senders Senders, current func() secrets.Set, hook string) *Receiver {
	return &Receiver{senders: senders, secrets: current, hook: hook}
}

// Senders returns the senders that it knows.
func (r *Receiver) Senders() Senders { return r.senders }

// Claimed returns the sender that a request says it is from, or nil.
func (r *Receiver) Claimed(d *Delivery) *Sender {
	signer := d.Header.Get(MessageHeader)
	for _, sender := range r.senders {
		if sender.Name == signer || (signer == "" && sender.recognises(d)) {
			return sender
		}
	}
	return nil
}

// Receive recognises, verifies and decodes a delivery, in that order.
func (r *Receiver) Receive(d *Delivery) (Message, *Refusal) {
	sender := r.Claimed(d)
	if sender == nil {
		return Message{}, &Refusal{Code: UnknownSender,
			Message: "the request is from no known sender: check that no proxy drops its event header, such as X-GitHub-Event"}
	}
	refuse := func(code Code, message string) (Message, *Refusal) {
		return Message{}, &Refusal{Sender: sender.Name, ID: limits.Clip(sender.id(d)), Code: code, Message: message}
	}

	access, key, isMessage := r.Access(sender), sender.keyInUse(r.secrets()), d.Header.Get(MessageHeader) != ""
	switch {
	case access == Closed && r.hook != "":
		return refuse(NoSecret, fmt.Sprintf("%s has no usable secret: put hooks/%s/%s in REFNUDGE_SECRETS_DIR", sender.Name, r.hook, key))
	case access == Closed, access == Unsigned && isMessage:
		return refuse(NoSecret, fmt.Sprintf("%s has no usable secret: set %s, or put %s in REFNUDGE_SECRETS_DIR", sender.Name, key.EnvVar(), key))
	case access == Signed && !sender.verifies(d, r.secrets()):
		return refuse(NotVerified, "the signature or credentials are missing or wrong: give the hook the secret in "+r.placeOf(key))
	}

	var (
		m   Message
		err error
	)
	if isMessage {
		m, err = sender.unwrap(d)
	} else {
		m.Event, err = sender.Decode(d)
	}
	if err != nil {
		return refuse(Malformed, err.Error())
	}
	m.Event.Verified = access == Signed
	return m, nil
}

func (r *Receiver) placeOf(key secrets.Key) string {
	if r.hook != "" {
		return fmt.Sprintf("hooks/%s/%s", r.hook, key)
	}
	return fmt.Sprintf("%s (%s)", key, key.EnvVar())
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
