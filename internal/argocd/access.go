package argocd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/refnudge/refnudge/internal/kube"
)

var (
	errNotInstalled = errors.New("the CRD is not installed")
	errNotPermitted = errors.New("a permission is missing")
)

// checkAccess asks ahead, so that a missing CRD is told from a missing
// permission, and a missing patch shows at start and not on the first push.
// The feed retries, so that being told to wait is not taken for silence.
func (c *Client) checkAccess(ctx context.Context, kind Kind, namespace string, verbs []string) error {
	served, err := kube.Fetch[metav1.APIResourceList](ctx, c.cluster.Get().MaxRetries(0).AbsPath("/apis", apiVersion))
	if err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	if !slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Name == kind.resource() }) {
		return errNotInstalled
	}

	var denied []string
	for _, verb := range verbs {
		allowed, err := c.may(ctx, verb, kind, namespace)
		if err != nil {
			return err
		}
		if !allowed {
			denied = append(denied, verb)
		}
	}
	if len(denied) == 0 {
		return nil
	}
	where := "with a Role in namespace " + namespace
	if namespace == "" {
		where = "with a ClusterRole, which a glob in REFNUDGE_NAMESPACES needs"
	}
	return fmt.Errorf("%w: this account is forbidden to %v %s.%s; grant that %s", errNotPermitted, denied, kind.resource(), group, where)
}

func (c *Client) may(ctx context.Context, verb string, kind Kind, namespace string) (bool, error) {
	attributes := map[string]string{"verb": verb, "group": group, "resource": kind.resource(), "namespace": namespace}
	body := kube.JSON(map[string]map[string]map[string]string{"spec": {"resourceAttributes": attributes}})
	review, err := kube.Fetch[struct{ Status struct{ Allowed bool } }](ctx, c.cluster.Post().MaxRetries(0).
		AbsPath("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews").SetHeader("Content-Type", "application/json").Body(body))
	return review.Status.Allowed, err
}
