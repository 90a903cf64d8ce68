package argocd

import (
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

// readEvents passes on a watch's events. A connection that ends or breaks is no
// error, because the watch resumes after the last event that came whole.
func readEvents(kind Kind, body io.Reader, each func(eventType string, object *Object)) error {
	decoder := jsontext.NewDecoder(body, tolerant())
	// The one buffer serves every event.
	var event struct {
		Type   string         `json:"type"`
		Object jsontext.Value `json:"object"`
	}
	for {
		event.Type, event.Object = "", event.Object[:0]
		err := json.UnmarshalDecode(decoder, &event)
		switch {
		case errors.Is(err, kube.ErrSilent):
			return err
		case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, kube.ErrBroken), errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("%w: %w", errUnreadable, err)
		}

		switch event.Type {
		case failed:
			var sent apierrors.StatusError
			if err := jsonv1.Unmarshal(event.Object, &sent.ErrStatus); err != nil {
				return fmt.Errorf("%w: %w", errUnreadable, err)
			}
			return fmt.Errorf("%w: %w", errEvent, &sent)
		case added, modified, deleted, bookmark:
			object := Decode(kind, event.Object)
			if object.Version == "" || (object.Name == "" && event.Type != bookmark) {
				return fmt.Errorf("%w: an event's object has no name or version", errUnreadable)
			}
			each(event.Type, object)
		default:
			return fmt.Errorf("%w: an event has the type %.20q", errUnreadable, event.Type)
		}
	}
}
