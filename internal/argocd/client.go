package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/refnudge/refnudge/internal/kube"
)

// Client reads and annotates Argo CD's objects.
type Client struct{ cluster *kube.Cluster }

// NewClient returns a Client for a cluster.
func NewClient(cluster *kube.Cluster) *Client { return &Client{cluster: cluster} }

// Patch applies a patch and returns the state that it left. With ErrOutdated it
// returns the state that stood in its way.
func (c *Client) Patch(ctx context.Context, key Key, patch Patch) (State, error) {
	patchType, body := patch.encode()
	for tries := 1; ; tries++ {
		left, err := state(ctx, key, c.request(http.MethodPatch, key.Kind, key.Namespace).
			SetHeader("Content-Type", string(patchType)).Param("fieldManager", "refnudge").Body(body))
		if patch.If == nil || !apierrors.IsInvalid(err) || tries == 2 {
			return left, err
		}
		// The API server answers a failed test as it does an invalid object. If the
		// condition holds by now, a second try tells which it was.
		found, err := state(ctx, key, c.request(http.MethodGet, key.Kind, key.Namespace))
		if err != nil || !patch.AppliesTo(found) {
			return found, cmp.Or(err, ErrOutdated)
		}
	}
}

// ListAll passes every object of the namespaces to each, and skips a kind whose
// CRD is not installed.
func (c *Client) ListAll(ctx context.Context, namespaces Namespaces, each func(*Object)) error {
	installed := false
	for _, kind := range Kinds() {
		for _, scope := range namespaces.scopes() {
			// From the API server's cache, as the watches are. Reading etcd takes several times as long.
			request := c.request(http.MethodGet, kind, scope).Param("resourceVersion", "0")
			_, err := list(ctx, kind, request, longSilence, func(object *Object) {
				if namespaces.Contains(object.Namespace) {
					each(object)
				}
			})
			if err != nil && !apierrors.IsNotFound(err) {
				return fmt.Errorf("cannot list %ss: %w", kind, err)
			}
			installed = installed || err == nil
		}
	}
	if !installed {
		return errors.New("the cluster has none of Argo CD's CRDs")
	}
	return nil
}

func (c *Client) request(method string, kind Kind, namespace string) *rest.Request {
	return c.cluster.Verb(method).AbsPath("/apis", apiVersion).NamespaceIfScoped(namespace, namespace != "").Resource(kind.resource())
}

func state(ctx context.Context, key Key, request *rest.Request) (State, error) {
	body, err := kube.Send(ctx, request.Name(key.Name))
	if err != nil {
		return State{}, err
	}
	return Decode(key.Kind, body).State, nil
}
