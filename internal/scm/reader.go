package scm

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/refnudge/refnudge/internal/limits"
)

// syntax is the JSON that senders really send. A commit message may hold any
// bytes, and refusing a repeated key would take memory for every key.
func syntax() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// refList is a list in a payload whose items become the event's refs. If any of
// it is lost, the event counts for every ref.
type refList[Item any] []Item

func (refList[Item]) listsRefs() {}

// losses say what a payload held, in fields that are read, that was left out.
type losses struct {
	// values counts those of another type, and lists that were cut short.
	values int
	inRefs bool
}

// reader fills a payload type within bounds. A value of another type is left out
// rather than refused, because hosts change types between versions.
type reader struct {
	lost        losses
	items, text int
	unquoted    []byte
}

// read fills a type made of structs, pointers, slices, strings, bools and integers.
func read[Payload any](payload []byte, into *Payload) (losses, error) {
	var r reader
	err := json.Unmarshal(payload, into, syntax(), json.WithUnmarshalers(json.UnmarshalFromFunc(r.value)))
	if err == nil {
		return r.lost, nil
	}
	// The library's own messages quote the body, which must stay out of the log.
	if broken, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return r.lost, fmt.Errorf("it is not valid JSON at byte %d", broken.ByteOffset)
	}
	return r.lost, errors.New("it is not valid JSON")
}

// value is called with a pointer to each value that the library is about to fill.
func (r *reader) value(in *jsontext.Decoder, pointer any) error {
	target, next := reflect.ValueOf(pointer).Elem(), in.PeekKind()
	switch kind := target.Kind(); {
	case kind == reflect.Pointer && next != 'n', kind == reflect.Struct && next == '{':
		// This hands the value back to the library.
		return errors.ErrUnsupported
	case kind == reflect.Slice && next == '[':
		before := r.lost.values
		err := r.list(in, target)
		r.noteRefs(pointer, r.lost.values > before)
		return err
	}
	raw, err := in.ReadValue()
	if err == nil && next != 'n' && !r.scalar(raw, target) {
		r.lost.values++
		r.noteRefs(pointer, true)
	}
	return err
}

func (r *reader) noteRefs(pointer any, lost bool) {
	if _, ok := pointer.(interface{ listsRefs() }); ok && lost {
		r.lost.inRefs = true
	}
}

// scalar reports whether raw is of the target's type.
func (r *reader) scalar(raw jsontext.Value, target reflect.Value) bool {
	switch {
	case target.Kind() == reflect.String:
		r.unquoted = appendText(r.unquoted[:0], raw)
		r.text += len(r.unquoted)
		target.SetString(string(r.unquoted))
		return raw.Kind() == '"'
	case target.Kind() == reflect.Bool:
		target.SetBool(raw.Kind() == 't')
		return raw.Kind() == 't' || raw.Kind() == 'f'
	case target.CanInt() && len(raw) <= limits.MaxKey:
		number, err := strconv.ParseInt(string(raw), 10, 64)
		target.SetInt(number)
		return err == nil
	default:
		return false
	}
}

// appendText appends a JSON string's text, and nothing for another value. Text that
// is too long keeps one byte over the limit, so that it is still known to be.
func appendText(to []byte, raw jsontext.Value) []byte {
	if raw.Kind() != '"' {
		return to
	}
	// The only error left is for invalid UTF-8, which it replaces.
	to, _ = jsontext.AppendUnquote(to, raw)
	return to[:min(len(to), limits.MaxField+1)]
}

// list reads as many items as there is room for. A list whose key is repeated
// counts as cut after its first part.
func (r *reader) list(in *jsontext.Decoder, list reflect.Value) error {
	if _, err := in.ReadToken(); err != nil {
		return err
	}
	repeated := list.Len() > 0
	for !repeated && in.PeekKind() != ']' && r.hasRoom(list) {
		r.items++
		last := list.Len()
		if last == list.Cap() {
			list.Grow(max(last, 1))
		}
		list.SetLen(last + 1)
		if err := json.UnmarshalDecode(in, list.Index(last).Addr().Interface()); err != nil {
			return err
		}
	}
	for in.PeekKind() != ']' {
		r.lost.values++
		if _, err := in.ReadValue(); err != nil {
			return err
		}
	}
	_, err := in.ReadToken()
	return err
}

func (r *reader) hasRoom(list reflect.Value) bool {
	if list.Len() == limits.MaxObjects && list.Type().Elem().Kind() != reflect.String {
		return false
	}
	return list.Len() < limits.FirstItems || (r.items < limits.MaxItems && r.text < limits.MaxItemText)
}
