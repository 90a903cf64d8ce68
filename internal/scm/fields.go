package scm

import (
	"bytes"
	"reflect"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// syntax is the JSON that senders really send. A commit message may hold any
// bytes, and refusing a repeated key would take memory for every key.
func syntax() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// newDecoder reads the payload in place, with no copy.
func newDecoder(payload []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(payload), syntax())
}

// eachField walks the object that comes next. visit must read one value, after
// which the name is gone.
func eachField(in *jsontext.Decoder, visit func(name []byte) error) error {
	if _, err := in.ReadToken(); err != nil {
		return err
	}
	for in.PeekKind() != '}' {
		key, err := in.ReadValue()
		if err != nil {
			return err
		}
		name := key[1 : len(key)-1]
		if bytes.IndexByte(name, '\\') >= 0 {
			name = []byte(textOf(key))
		}
		if err := visit(name); err != nil {
			return err
		}
	}
	_, err := in.ReadToken()
	return err
}

// field is where a struct keeps the value of one key.
type field struct {
	name  string
	index []int
}

// layouts remembers each payload type's fields, because tags are slow to read.
type layouts struct{ byType sync.Map }

func (l *layouts) of(structType reflect.Type) []field {
	fields, known := l.byType.Load(structType)
	if !known {
		fields, _ = l.byType.LoadOrStore(structType, fieldsOf(structType))
	}
	return fields.([]field)
}

// fieldsOf lists a struct's fields by their json tags, with those of structs that it embeds.
func fieldsOf(structType reflect.Type) []field {
	fields := make([]field, 0, structType.NumField())
	for i := range structType.NumField() {
		declared := structType.Field(i)
		if !declared.Anonymous {
			name, _, _ := strings.Cut(declared.Tag.Get("json"), ",")
			fields = append(fields, field{name, declared.Index})
			continue
		}
		for _, inner := range fieldsOf(declared.Type) {
			fields = append(fields, field{inner.name, append([]int{i}, inner.index...)})
		}
	}
	return fields
}
