// Package kube connects to the Kubernetes API. It speaks plain JSON, because a
// typed clientset would double the memory of a process that needs a dozen fields.
package kube

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Cluster is a connection to one API server.
type Cluster struct {
	*rest.RESTClient
	// Namespace is the pod's, or that of the kubeconfig's context.
	Namespace string
}

// Choice is what kubectl's --kubeconfig and --context say. Either may be empty.
type Choice struct{ Kubeconfig, Context string }

func (c Choice) files() *clientcmd.ClientConfigLoadingRules {
	files := clientcmd.NewDefaultClientConfigLoadingRules()
	files.ExplicitPath = c.Kubeconfig
	return files
}

// Contexts lists those that there are to choose from.
func (c Choice) Contexts() ([]string, error) {
	config, err := c.files().Load()
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(config.Contexts)), nil
}

// Connect uses the chosen file, KUBECONFIG, ~/.kube/config or the pod's service account,
// in that order. It sends no request.
func Connect(userAgent string, choice Choice) (*Cluster, error) {
	files := choice.files()
	source := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(files, &clientcmd.ConfigOverrides{CurrentContext: choice.Context})
	unusable := func(err error) error {
		return fmt.Errorf("cannot use %s: %w", cmp.Or(choice.Kubeconfig, "KUBECONFIG"), err)
	}
	config, err := source.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, fmt.Errorf("no cluster is configured in %s: set KUBECONFIG or --kubeconfig, or run in a pod with a service account",
			strings.Join(files.GetLoadingPrecedence(), ", "))
	}
	if err != nil {
		return nil, unusable(err)
	}
	namespace, _, err := source.Namespace()
	if err != nil {
		return nil, unusable(err)
	}

	// The scheme is for error replies alone.
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.UserAgent = userAgent
	config.WarningHandler = rest.NoWarnings{}
	// Writes are paced where they are queued, so that the pace is fair.
	config.QPS = -1
	client, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, unusable(err)
	}
	return &Cluster{RESTClient: client, Namespace: namespace}, nil
}

// Send makes a request and returns the reply, or the API server's own error.
func Send(ctx context.Context, request *rest.Request) ([]byte, error) {
	result := request.Do(ctx)
	body, _ := result.Raw()
	return body, result.Error()
}

// Fetch makes a request and decodes the reply.
func Fetch[Reply any](ctx context.Context, request *rest.Request) (Reply, error) {
	var reply Reply
	body, err := Send(ctx, request)
	if err != nil {
		return reply, err
	}
	return reply, json.Unmarshal(body, &reply)
}

// IsRefusal reports whether the API server turned a request down, so that sending it
// again will not help until someone changes a permission, a policy or the object.
func IsRefusal(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsRequestEntityTooLargeError(err)
}
