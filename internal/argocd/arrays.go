package argocd

import (
	"cmp"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth is in levels of JSON. The deepest generator that Argo CD reads is at 9.
const maxDepth = 24

var errTooDeep = errors.New("generators are nested deeper than Argo CD reads")

// keeping reads an array one element at a time, and holds only those that are
// wanted: three bytes of "{}," would otherwise cost a whole struct each.
func keeping[Element any](wanted func(kept []Element, next Element) bool) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, kept *[]Element) error {
		if decoder.PeekKind() != '[' {
			return errors.ErrUnsupported
		}
		if decoder.StackDepth() > maxDepth {
			return cmp.Or(decoder.SkipValue(), errTooDeep)
		}
		*kept = nil
		var (
			next, empty Element
			mistyped    error
		)
		err := readMembers(decoder, '[', func() error {
			next = empty
			_, before := decoder.StackIndex(decoder.StackDepth())
			depth := decoder.StackDepth()
			err := json.UnmarshalDecode(decoder, &next)
			if _, after := decoder.StackIndex(depth); decoder.StackDepth() != depth || after == before {
				// It stopped within the element, so the next cannot be found.
				return err
			}
			mistyped = cmp.Or(mistyped, err)
			if wanted(*kept, next) {
				*kept = append(*kept, next)
			}
			return nil
		})
		return cmp.Or(err, mistyped)
	})
}

// readMembers calls read for each member of the next array or object.
func readMembers(decoder *jsontext.Decoder, opening jsontext.Kind, read func() error) error {
	switch token, err := decoder.ReadToken(); {
	case err != nil:
		return err
	case token.Kind() != opening:
		return errors.New("found " + token.Kind().String() + " in place of " + opening.String())
	}
	for next := decoder.PeekKind(); next != ']' && next != '}'; next = decoder.PeekKind() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}
