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

func (r *renderer) listOutput(list *argocd.ListGenerator, given parameters) []parameters {
	more, certain := r.elementsOfYAML(r.render(list.ElementsYAML, given))
	var sets []parameters
	if !certain {
		sets = unknownOutput()
	}
	for i := 0; i < len(list.Elements) && !r.spent(); i++ {
		sets = append(sets, r.element(list.Elements[i], given))
	}
	for i := 0; i < len(more) && !r.spent(); i++ {
		sets = append(sets, r.element(more[i], given))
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

func (r *renderer) element(text []byte, given parameters) parameters {
	p := parameters{values: map[string]string{}}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	if !r.spend(elementCost+len(text)) || decoder.PeekKind() != '{' || !r.flatten(decoder, "", given, &p) {
		return parameters{open: true}
	}
	return p
}

// flatten reads the object that comes next, and reports whether it got to the end.
func (r *renderer) flatten(decoder *jsontext.Decoder, prefix string, given parameters, into *parameters) bool {
	_, err := decoder.ReadToken()
	for err == nil {
		var token jsontext.Token
		if token, err = decoder.ReadToken(); err != nil || token.Kind() == '}' {
			break
		}
		name, text := prefix+token.String(), repo.Wildcard
		into.size += itemCost + len(name)
		if !r.spend(itemCost + len(name)) {
			return false
		}
		switch decoder.PeekKind() {
		case '{':
			if !r.flatten(decoder, name+".", given, into) {
				return false
			}
		case '[':
			err = decoder.SkipValue()
		case 'n':
			text, err = "", decoder.SkipValue()
		default:
			if token, err = decoder.ReadToken(); err == nil {
				text = r.render(token.String(), given)
			}
		}
		into.values[name] = text
	}
	return err == nil
}
