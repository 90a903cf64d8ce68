package argocd

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// What State keeps is bounded, whatever an object holds.
const (
	// maxFailure is for a message; a failed render can quote pages.
	maxFailure = 1000
	// maxWord is the longest name that Kubernetes allows.
	maxWord      = 253
	maxRevisions = 100
	// maxSteps is more entries of Argo CD's than fit in one object.
	maxSteps = 10_000
)

// document is an object on the wire. The raw parts are digested as they came,
// which works because the API server writes keys in a fixed order.
type document struct {
	Metadata struct {
		Namespace       string         `json:"namespace"`
		Name            string         `json:"name"`
		ResourceVersion string         `json:"resourceVersion"`
		Created         string         `json:"creationTimestamp"`
		Deleted         string         `json:"deletionTimestamp"`
		Annotations     jsontext.Value `json:"annotations"`
		Labels          jsontext.Value `json:"labels"`
		Finalizers      jsontext.Value `json:"finalizers"`
		Owners          []owner        `json:"ownerReferences"`
	} `json:"metadata"`
	Spec   jsontext.Value `json:"spec"`
	Status status         `json:"status"`
	// Operation is there from when a sync is asked for until it has ended.
	Operation *struct{} `json:"operation"`
}

type owner struct {
	Kind       Kind   `json:"kind"`
	Name       string `json:"name"`
	Controller bool   `json:"controller"`
}

// tolerant accepts all that Kubernetes does.
func tolerant() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

//nolint:gochecknoglobals // Constants, each of which caches what it learns of the types.
var (
	documentOptions = sync.OnceValue(func() json.Options {
		return json.JoinOptions(tolerant(), json.WithUnmarshalers(json.JoinUnmarshalers(
			keeping(func(kept []owner, o owner) bool { return len(kept) == 0 && o.Kind == ApplicationSet && o.Controller }),
			keeping(func(kept []condition, c condition) bool { return len(kept) < 2 && (c.failed() || c.Type == syncError) }),
			keeping(func(kept []step, _ step) bool { return len(kept) < maxSteps }),
			keeping(func(kept []string, _ string) bool { return len(kept) < maxRevisions }),
		)))
	})
	// Argo CD reads a spec with encoding/json, and so takes a name in any case.
	// Only what can name no repository is dropped, so no refresh is lost.
	specOptions = sync.OnceValue(func() json.Options {
		return json.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false), json.WithUnmarshalers(json.JoinUnmarshalers(
			keeping(func(kept []Source, s Source) bool { return s.RepoURL != "" || len(kept) < maxRevisions }),
			// Of generators that read no repository, two in a row say as much as more.
			keeping(func(kept []Generator, g Generator) bool {
				return g != Generator{} || len(kept) < 2 || [2]Generator(kept[len(kept)-2:]) != [2]Generator{}
			}),
			keeping(func(kept []jsontext.Value, element jsontext.Value) bool {
				return len(kept) == 0 || element.Kind() == '{' && string(element) != string(kept[len(kept)-1])
			}),
		)))
	})
)

// Decode reads an object from JSON. It never fails: what it cannot read is left
// empty and named in Problem, so that one bad object or field stops nothing.
func Decode(kind Kind, data []byte) *Object {
	var doc document
	problem := decodePart("object", data, &doc, documentOptions())
	return doc.object(kind, problem)
}

func (doc *document) object(kind Kind, problem error) *Object {
	var (
		notes  map[string]string
		object Object
	)
	object.Problem = errors.Join(
		problem,
		decodePart("annotations", doc.Metadata.Annotations, &notes, documentOptions()),
		decodePart("spec", doc.Spec, &object.Spec, specOptions()),
	)
	meta := &doc.Metadata
	object.Filters = Filters{ManifestPaths: notes[manifestPathsAnnotation], Repos: notes[reposAnnotation], Paths: notes[pathsAnnotation]}
	paused, _ := strconv.ParseBool(notes[skipAnnotation])
	object.State = State{
		Key:       Key{Kind: kind, Namespace: meta.Namespace, Name: meta.Name},
		Version:   meta.ResourceVersion,
		Requests:  requestsAmong(kind, notes),
		Paused:    paused && kind == Application,
		Deleting:  meta.Deleted != "",
		Hydration: clip(doc.Status.SourceHydrator.CurrentOperation.Phase, maxWord),
		Revisions: doc.Status.Sync.all(),
		AutoSync:  object.Spec.syncsItself(),
		Sync:      clip(doc.Status.Sync.Status, maxWord),
		Health:    clip(doc.Status.Health.Status, maxWord),
		Operation: doc.Status.operation(doc.Operation != nil),
		Steps:     doc.Status.steps(),
		Content:   digest(doc.Spec, meta.Annotations, meta.Labels, meta.Finalizers),
		annotated: len(notes) > 0,
		routing: digest(doc.Spec, []byte(notes[manifestPathsAnnotation]), []byte(notes[reposAnnotation]),
			[]byte(notes[pathsAnnotation]), []byte(notes[skipAnnotation])),
	}
	for _, c := range slices.Backward(doc.Status.Failures) {
		if text := c.Type + ": " + clip(c.Message, maxFailure); c.failed() {
			object.Failure = text
		} else {
			object.Operation.Error = text
		}
	}
	// A time that does not parse is long ago.
	object.Created, _ = time.Parse(time.RFC3339, meta.Created)
	parent, _, _ := strings.Cut(notes[trackingAnnotation], ":")
	object.Parent = strings.Clone(clip(parent, maxWord))
	if kind == Application && len(meta.Owners) > 0 {
		object.Owner = clip(meta.Owners[0].Name, maxWord)
	}
	return &object
}

func decodePart[Part any](name string, data []byte, into *Part, options json.Options) error {
	if len(data) == 0 || json.Unmarshal(data, into, options) == nil {
		return nil
	}
	// Reading on past a mistyped field takes one more pass, which a sound object is spared.
	*into = *new(Part)
	err := json.Unmarshal(data, into, options, jsonv1.ReportErrorsWithLegacySemantics(true))
	if mistyped, ok := errors.AsType[*jsonv1.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s: %q cannot be a JSON %s", name, clip(mistyped.Field, maxWord), clip(mistyped.Value, maxWord))
	}
	if err != nil {
		return fmt.Errorf("%s: %s", name, clip(err.Error(), maxFailure))
	}
	return nil
}

// clip copies what it cuts, so that the rest can be freed.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.Clone(strings.ToValidUTF8(text[:limit], ""))
}

func digest(parts ...[]byte) uint64 {
	var sum uint64
	for _, part := range parts {
		sum = sum*31 + xxhash.Sum64(part)
	}
	return sum
}
