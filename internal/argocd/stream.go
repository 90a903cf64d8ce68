package argocd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/refnudge/refnudge/internal/kube"
)

var (
	errUnreadable = errors.New("the API server's reply cannot be read")
	errEvent      = errors.New("the watch sent an error")
)

// list decodes item by item, because a list can be hundreds of megabytes of
// which a few matter. It returns the resource version of a list that came whole.
func list(ctx context.Context, kind Kind, request *rest.Request, patience time.Duration, each func(*Object)) (string, error) {
	body, err := kube.Stream(ctx, request, patience)
	if err != nil {
		return "", err
	}
	defer body.Close()

	var (
		decoder  = jsontext.NewDecoder(body, tolerant())
		metadata metav1.ListMeta
		hasItems bool
	)
	readItem := func() error {
		item, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		object := Decode(kind, item)
		if object.Name == "" {
			return errors.New("an item has no name")
		}
		each(object)
		return nil
	}
	err = readMembers(decoder, '{', func() error {
		switch field, err := decoder.ReadToken(); {
		case err != nil:
			return err
		case field.String() == "items":
			hasItems = true
			return readMembers(decoder, '[', readItem)
		case field.String() == "metadata":
			return json.UnmarshalDecode(decoder, &metadata)
		default:
			return decoder.SkipValue()
		}
	})
	switch {
	case errors.Is(err, kube.ErrSilent):
		return "", err
	case err != nil:
		return "", fmt.Errorf("%w: %w", errUnreadable, err)
	case !hasItems || metadata.ResourceVersion == "" || metadata.Continue != "":
		return "", fmt.Errorf("%w: it is not a whole list", errUnreadable)
	}
	return metadata.ResourceVersion, nil
}

// The types of a watch's events.
const (
	added    = "ADDED"
	modified = "MODIFIED"
	deleted  = "DELETED"
	bookmark = "BOOKMARK"
	failed   = "ERROR"
)

// maxEvent is several times what etcd stores of one object.
const maxEvent = 16 << 20

type event[Body any] struct {
	Type   string `json:"type"`
	Object Body   `json:"object"`
}

// readEvents passes on a watch's events, which come one to a line. A connection that ends
// or breaks is no error, because the watch resumes after the last event that came whole.
func readEvents(kind Kind, body io.Reader, each func(eventType string, object *Object)) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxEvent)
	for lines.Scan() {
		next, err := decodeEvent(kind, lines.Bytes())
		if errors.Is(err, io.ErrUnexpectedEOF) && !lines.Scan() {
			break
		}
		if err != nil {
			return err
		}
		if next.Object.Version == "" || (next.Object.Name == "" && next.Type != bookmark) {
			return fmt.Errorf("%w: an event's object has no name or version", errUnreadable)
		}
		each(next.Type, next.Object)
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("%w: %w", errUnreadable, err)
	case errors.Is(err, kube.ErrSilent):
		return err
	}
	return nil
}

func decodeEvent(kind Kind, line []byte) (decoded event[*Object], err error) {
	// Most of an idle replica's work is here, so a sound event is read in one pass.
	var sound event[document]
	if json.Unmarshal(line, &sound, documentOptions()) == nil && carriesObject(sound.Type) {
		return event[*Object]{sound.Type, sound.Object.object(kind, nil)}, nil
	}
	var other event[jsontext.Value]
	if err := json.Unmarshal(line, &other, tolerant()); err != nil {
		return decoded, fmt.Errorf("%w: %w", errUnreadable, err)
	}
	var sent apierrors.StatusError
	switch {
	case carriesObject(other.Type):
		return event[*Object]{other.Type, Decode(kind, other.Object)}, nil
	case other.Type == failed && jsonv1.Unmarshal(other.Object, &sent.ErrStatus) == nil:
		return decoded, fmt.Errorf("%w: %w", errEvent, &sent)
	default:
		return decoded, fmt.Errorf("%w: an event has the type %.20q", errUnreadable, other.Type)
	}
}

func carriesObject(eventType string) bool {
	return eventType == added || eventType == modified || eventType == deleted || eventType == bookmark
}
