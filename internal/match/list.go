package match

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	yamltree "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/repo"
)

// elementCost is an empty map and the decoder that fills it.
const elementCost = 4 * itemCost

func (r *renderer) listOutput(list *argocd.ListGenerator, given *scope) []parameters {
	more, certain := r.elementsOfYAML(r.render(list.ElementsYAML, given))
	var sets []parameters
	if !certain {
		sets = unknownOutput()
	}
	for i := 0; i < len(list.Elements) && !r.spent(); i++ {
		sets = append(sets, r.withDottedValues(r.element(list.Elements[i], given)))
	}
	for i := 0; i < len(more) && !r.spent(); i++ {
		sets = append(sets, r.element(more[i], nil))
	}
	return sets
}

func (r *renderer) elementsOfYAML(text string) (elements []jsontext.Value, certain bool) {
	if text == "" {
		return nil, true
	}
	if strings.Contains(text, repo.Wildcard) || !r.spend(parseCost*len(text)) {
		return nil, false
	}
	// Converting copies what each alias stands for. A tree does not, so it tells the price first.
	var tree yamltree.Node
	if yamltree.Unmarshal([]byte(text), &tree) != nil || r.tooLargeExpanded(&tree) {
		return nil, false
	}
	converted, err := yaml.YAMLToJSON([]byte(text))
	if err != nil || json.Unmarshal(converted, &elements) != nil {
		return nil, false
	}
	return elements, true
}

func (r *renderer) tooLargeExpanded(node *yamltree.Node) bool {
	// A byte may take six in JSON.
	return !r.spend(2*itemCost+6*len(node.Value)) ||
		(node.Alias != nil && r.tooLargeExpanded(node.Alias)) || slices.ContainsFunc(node.Content, r.tooLargeExpanded)
}

func (r *renderer) element(text []byte, given *scope) parameters {
	if !r.spend(elementCost + len(text)) {
		return parameters{open: true}
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	if decoder.PeekKind() == '{' {
		if p, ok := r.object(decoder, given); ok {
			return p
		}
	}
	return parameters{open: true}
}

// withDottedValues adds the values.KEY that placeholders know for elements, though not for elementsYaml.
func (r *renderer) withDottedValues(p parameters) parameters {
	for key, v := range p.values["values"].fields {
		if !r.goTemplate && r.spend(itemCost+len(key)) {
			p.values["values."+key] = v
			p.size += itemCost + len(key)
		}
	}
	return p
}

// object reads the one that comes next. Only strings are known: how other values print,
// and whether they count as empty, depends on their Go type.
func (r *renderer) object(decoder *jsontext.Decoder, given *scope) (parameters, bool) {
	p := withKeys()
	_, err := decoder.ReadToken()
	for err == nil {
		var token jsontext.Token
		if token, err = decoder.ReadToken(); err != nil || token.Kind() == '}' {
			break
		}
		name, v := token.String(), value{}
		p.size += itemCost + len(name)
		// A templated key may turn into any other.
		if !r.spend(2*itemCost+len(name)) || strings.Contains(name, "{{") {
			return p, false
		}
		switch decoder.PeekKind() {
		case '{':
			inner, ok := r.object(decoder, given)
			if !ok || !r.spend(2*elementCost) {
				return p, false
			}
			v.fields = inner.values
		case '"':
			if token, err = decoder.ReadToken(); err == nil {
				v = known(r.render(token.String(), given))
			}
		default:
			err = decoder.SkipValue()
		}
		p.values[name] = v
	}
	return p, err == nil
}
