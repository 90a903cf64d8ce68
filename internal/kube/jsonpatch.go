package kube

import (
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// JSONPatch is an RFC 6902 patch of maps of strings, the one kind of patch that
// can depend on a single field.
type JSONPatch []operation

type operation struct {
	Op    string           `json:"op"`
	Path  jsontext.Pointer `json:"path"`
	Value jsontext.Value   `json:"value,omitzero"`
}

// Test fails the patch unless the field has the value or, for nil, is absent.
func (p *JSONPatch) Test(value *string, path ...string) { p.add("test", JSON(value), path) }

// AddMap adds an empty map.
func (p *JSONPatch) AddMap(path ...string) { p.add("add", jsontext.Value("{}"), path) }

// Set writes a field or, for nil, removes it.
func (p *JSONPatch) Set(value *string, path ...string) {
	// Only a field that is there can be removed.
	p.add("add", JSON(cmp.Or(value, new(""))), path)
	if value == nil {
		p.add("remove", nil, path)
	}
}

func (p *JSONPatch) add(op string, value jsontext.Value, path []string) {
	var pointer jsontext.Pointer
	for _, name := range path {
		pointer = pointer.AppendToken(name)
	}
	*p = append(*p, operation{op, pointer, value})
}

// JSON encodes a request's body, whose types hold nothing that can fail to encode.
func JSON[Body any](body Body) []byte {
	text, _ := json.Marshal(body, jsontext.AllowInvalidUTF8(true))
	return text
}
