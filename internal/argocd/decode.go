package argocd

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/goccy/go-json"
)

// maxFailure bounds what is kept of a message; a failed render can quote pages.
const maxFailure = 1000

// document is an object on the wire. The raw parts are digested as they came,
// which works because the API server writes keys in a fixed order.
type document struct {
	Metadata struct {
		Namespace, Name, ResourceVersion string
		Annotations, Labels, Finalizers  json.RawMessage
		OwnerReferences                  []struct {
			Kind       Kind
			Name       string
			Controller bool
		}
	}
	Spec   json.RawMessage
	Status status
}

type status struct {
	Conditions []condition
	Sync       struct {
		Status, Revision string
		Revisions        []string
	}
	Health            struct{ Status string }
	OperationState    struct{ Phase string }
	SourceHydrator    struct{ CurrentOperation struct{ Phase string } }
	ApplicationStatus []struct{ Application, Step string }
}

type condition struct{ Type, Status, Message string }

// Decode reads an object from JSON. It never fails: what it cannot read is left
// empty and named in Problem, so that one bad object or field stops nothing.
func Decode(kind Kind, data []byte) *Object {
	var (
		doc    document
		notes  map[string]string
		object Object
	)
	object.Problem = errors.Join(
		decodePart("object", data, &doc),
		decodePart("annotations", doc.Metadata.Annotations, &notes),
		decodePart("spec", doc.Spec, &object.Spec),
	)
	meta := &doc.Metadata
	object.Filters = Filters{ManifestPaths: notes[manifestPathsAnnotation], Repos: notes[reposAnnotation], Paths: notes[pathsAnnotation]}
	paused, _ := strconv.ParseBool(notes[skipAnnotation])
	// Strings are cloned because the decoder cuts them from larger blocks.
	object.State = State{
		Key:       Key{Kind: kind, Namespace: strings.Clone(meta.Namespace), Name: strings.Clone(meta.Name)},
		Version:   strings.Clone(meta.ResourceVersion),
		Requests:  requestsAmong(kind, notes),
		Paused:    paused && kind == Application,
		Hydration: strings.Clone(doc.Status.SourceHydrator.CurrentOperation.Phase),
		Failure:   failure(doc.Status.Conditions),
		Revisions: doc.Status.revisions(),
		AutoSync:  object.Spec.syncsItself(),
		Sync:      strings.Clone(doc.Status.Sync.Status),
		Health:    strings.Clone(doc.Status.Health.Status),
		Operation: strings.Clone(doc.Status.OperationState.Phase),
		Steps:     doc.Status.steps(),
		Content:   digest(doc.Spec, meta.Annotations, meta.Labels, meta.Finalizers),
		annotated: len(notes) > 0,
		routing: digest(doc.Spec, []byte(notes[manifestPathsAnnotation]), []byte(notes[reposAnnotation]),
			[]byte(notes[pathsAnnotation]), []byte(notes[skipAnnotation])),
	}
	for _, owner := range meta.OwnerReferences {
		if kind == Application && owner.Kind == ApplicationSet && owner.Controller {
			object.Owner = strings.Clone(owner.Name)
		}
	}
	return &object
}

func decodePart[Part any](name string, data []byte, into *Part) error {
	if len(data) == 0 {
		return nil
	}
	err := json.Unmarshal(data, into)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s: %q cannot be a JSON %s", name, mistyped.Field, mistyped.Value)
	}
	return err
}

func (s *status) revisions() []string {
	revisions := s.Sync.Revisions
	if len(revisions) == 0 && s.Sync.Revision != "" {
		revisions = []string{s.Sync.Revision}
	}
	for i := range revisions {
		revisions[i] = strings.Clone(revisions[i])
	}
	return revisions
}

func (s *status) steps() map[string]int {
	if len(s.ApplicationStatus) == 0 {
		return nil
	}
	steps := make(map[string]int, len(s.ApplicationStatus))
	for _, listed := range s.ApplicationStatus {
		// An Application that no step selects has -1.
		if step, _ := strconv.Atoi(listed.Step); step > 0 {
			steps[strings.Clone(listed.Application)] = step
		}
	}
	return steps
}

func failure(conditions []condition) string {
	for _, c := range conditions {
		// An Application's conditions have no status: to be there is to be true.
		if (c.Type == "ErrorOccurred" && c.Status == "True") || c.Type == "ComparisonError" || c.Type == "InvalidSpecError" {
			return c.Type + ": " + strings.ToValidUTF8(c.Message[:min(len(c.Message), maxFailure)], "")
		}
	}
	return ""
}

func digest(parts ...[]byte) uint64 {
	var sum uint64
	for _, part := range parts {
		sum = sum*31 + xxhash.Sum64(part)
	}
	return sum
}
