package scm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/refnudge/refnudge/internal/limits"
)

// refList is a list in a payload whose items become the event's refs. If any of
// it is lost, the event counts for every ref.
type refList[Item any] []Item

type refLister interface{ listsRefs() }

func (refList[Item]) listsRefs() {}

// losses say what a payload held, in fields that are read, that was left out.
type losses struct {
	// values counts those of another type, and lists that were cut short.
	values int
	inRefs bool
}

// reader fills a payload type within bounds. A value of another type is left out
// rather than refused, because hosts change types between versions. The library's
// Unmarshal does neither, so this walks its tokens.
type reader struct {
	lost        losses
	items, text int
	layouts     *layouts
}

// read fills a type made of structs, pointers, slices, strings, bools and integers.
func read[Payload any](payload []byte, into *Payload, known *layouts) (losses, error) {
	r, in := reader{layouts: known}, newDecoder(payload)
	if in.PeekKind() != '{' {
		return r.lost, errors.New("it is not a JSON object")
	}
	err := r.value(in, reflect.ValueOf(into).Elem())
	if err == nil {
		// Nothing may follow.
		if _, err = in.ReadToken(); errors.Is(err, io.EOF) {
			return r.lost, nil
		}
	}
	// The library's own messages quote the body, which must stay out of the log.
	if broken, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return r.lost, fmt.Errorf("it is not valid JSON at byte %d", broken.ByteOffset)
	}
	return r.lost, errors.New("it is not valid JSON")
}

// value reads what comes next into target. A null changes nothing.
func (r *reader) value(in *jsontext.Decoder, target reflect.Value) (err error) {
	lostBefore := r.lost.values
	switch kind, next := target.Kind(), in.PeekKind(); {
	case kind == reflect.Pointer && next != 'n':
		if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		err = r.value(in, target.Elem())
	case kind == reflect.Struct && next == '{':
		err = r.object(in, target)
	case kind == reflect.Slice && next == '[':
		err = r.list(in, target)
	default:
		var raw jsontext.Value
		if raw, err = in.ReadValue(); err == nil && next != 'n' && !r.scalar(raw, target) {
			r.lost.values++
		}
	}
	if r.lost.values > lostBefore && target.Kind() == reflect.Slice && target.Type().Implements(reflect.TypeFor[refLister]()) {
		r.lost.inRefs = true
	}
	return err
}

func (r *reader) object(in *jsontext.Decoder, target reflect.Value) error {
	fields := r.layouts.of(target.Type())
	return eachField(in, func(name []byte) error {
		for i := range fields {
			if fields[i].name == string(name) {
				return r.value(in, target.FieldByIndex(fields[i].index))
			}
		}
		_, err := in.ReadValue()
		return err
	})
}

// scalar reports whether raw is of the target's type.
func (r *reader) scalar(raw jsontext.Value, target reflect.Value) bool {
	switch {
	case target.Kind() == reflect.String:
		text := textOf(raw)
		r.text += len(text)
		target.SetString(text)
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

// textOf copies a JSON string's text, and nothing of another value. Text that is
// too long keeps one byte over the limit, so that it is still known to be.
func textOf(raw jsontext.Value) string {
	if raw.Kind() != '"' {
		return ""
	}
	text := raw[1 : len(raw)-1]
	if bytes.IndexByte(text, '\\') >= 0 || !utf8.Valid(text) {
		// The only error left is for invalid UTF-8, which it replaces.
		text, _ = jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw)
	}
	return string(text[:min(len(text), limits.MaxField+1)])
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
		if err := r.value(in, list.Index(last)); err != nil {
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
