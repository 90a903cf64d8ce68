package kube

import (
	"context"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

// ConfigMap is one ConfigMap in the cluster's own namespace, whose keys have
// different writers. Each method returns its data as it then is.
type ConfigMap struct {
	cluster *Cluster
	name    string
}

// ConfigMap names one. It sends no request.
func (c *Cluster) ConfigMap(name string) ConfigMap { return ConfigMap{c, name} }

func (c ConfigMap) String() string { return "ConfigMap " + c.cluster.Namespace + "/" + c.name }

// Read creates the ConfigMap if it is missing.
func (c ConfigMap) Read(ctx context.Context) (map[string]string, error) {
	return c.send(ctx, func() *rest.Request { return c.request(http.MethodGet).Name(c.name) })
}

// Set writes one key or, for nil, removes it. It creates the ConfigMap if it is missing.
func (c ConfigMap) Set(ctx context.Context, key string, value *string) (map[string]string, error) {
	return c.patch(ctx, types.MergePatchType, JSON(map[string]map[string]*string{"data": {key: value}}))
}

// RemoveIf removes a key, and fails if that no longer has the value.
func (c ConfigMap) RemoveIf(ctx context.Context, key, value string) (map[string]string, error) {
	var steps JSONPatch
	steps.Test(&value, "data", key)
	steps.Set(nil, "data", key)
	return c.patch(ctx, types.JSONPatchType, JSON(steps))
}

func (c ConfigMap) patch(ctx context.Context, patchType types.PatchType, body []byte) (map[string]string, error) {
	return c.send(ctx, func() *rest.Request {
		return c.request(http.MethodPatch).Name(c.name).SetHeader("Content-Type", string(patchType)).Param("fieldManager", "refnudge").Body(body)
	})
}

func (c ConfigMap) send(ctx context.Context, request func() *rest.Request) (map[string]string, error) {
	type content struct {
		Data map[string]string `json:"data"`
	}
	found, err := Fetch[content](ctx, request())
	if !apierrors.IsNotFound(err) {
		return found.Data, err
	}
	empty := JSON(map[string]map[string]string{"metadata": {"name": c.name}})
	_, err = Send(ctx, c.request(http.MethodPost).SetHeader("Content-Type", "application/json").Body(empty))
	if err == nil || apierrors.IsAlreadyExists(err) {
		found, err = Fetch[content](ctx, request())
	}
	return found.Data, err
}

func (c ConfigMap) request(method string) *rest.Request {
	return c.cluster.Verb(method).AbsPath("/api/v1").Namespace(c.cluster.Namespace).Resource("configmaps")
}
