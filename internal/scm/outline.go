package scm

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/refnudge/refnudge/internal/limits"
)

// outline holds an object's own fields, unread. Making one takes a single pass and
// copies no value, so it is safe before a delivery is verified.
type outline map[string]jsontext.Value

// outlineOf stops at broken JSON, which decoding then refuses. As in decoding, a
// repeated key's last value counts, unless it is null.
func outlineOf(object []byte) outline {
	fields, in := outline{}, newDecoder(object)
	if in.PeekKind() != '{' {
		return fields
	}
	_ = eachField(in, func(name []byte) error {
		_, repeated := fields[string(name)]
		if (repeated && in.PeekKind() == 'n') || (!repeated && len(fields) == limits.MaxOutline) {
			_, err := in.ReadValue()
			return err
		}
		key := string(name)
		value, err := in.ReadValue()
		if end := int(in.InputOffset()); err == nil {
			fields[key] = object[end-len(value) : end]
		}
		return err
	})
	return fields
}

// peek returns the value at a path such as repository.owner, or nil. Each dot
// costs a pass over that field, so a request is recognised by paths with none.
func (d *Delivery) peek(path string) jsontext.Value {
	if d.outline == nil {
		d.outline = outlineOf(d.readable())
	}
	names := strings.Split(path, ".")
	value := d.outline[names[0]]
	for _, name := range names[1:] {
		value = outlineOf(value)[name]
	}
	return value
}

func (d *Delivery) has(path string) bool { return d.peek(path) != nil }

// text returns the string at path, or nothing.
func (d *Delivery) text(path string) string { return textOf(d.peek(path)) }

// firstPresent takes pairs of a payload field and an event name, and returns
// the name for the first field that the payload has.
func (d *Delivery) firstPresent(fieldsAndEvents ...string) string {
	for pair := range slices.Chunk(fieldsAndEvents, 2) {
		if d.has(pair[0]) {
			return pair[1]
		}
	}
	return ""
}
