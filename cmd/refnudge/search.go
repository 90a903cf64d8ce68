package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/refnudge/refnudge/internal/argocd"
)

// listTimeout ends a command whose API server never answers.
const listTimeout = 2 * time.Minute

func (e *explainer) setup() (*setup, error) {
	loaded, err := loadSetup(e.cluster)
	if err != nil {
		return nil, err
	}
	if len(e.namespaces) > 0 {
		if loaded.namespaces, err = argocd.ParseNamespaces(e.namespaces); err != nil {
			return nil, fmt.Errorf("--namespace: %w", err)
		}
	}
	return loaded, nil
}

// index files every object that the server would.
func (e *explainer) index(ctx context.Context, warn func(string)) (*setup, error) {
	loaded, err := e.setup()
	if err != nil {
		return nil, err
	}
	return loaded, e.search(ctx, loaded, warn, func(object *argocd.Object) {
		if !loaded.refreshes(object.Kind) {
			return
		}
		if err := loaded.index.Put(object); err != nil {
			warn(fmt.Sprintf("%s is malformed or too costly: %v", object.Key, err))
		}
	})
}

// search passes every object to each. To find none is an error: it is the wrong place to look.
func (e *explainer) search(ctx context.Context, loaded *setup, warn func(string), each func(*argocd.Object)) error {
	occupied := map[string]bool{}
	err := e.list(ctx, loaded, warn, func(object *argocd.Object) {
		occupied[object.Namespace] = true
		each(object)
	})
	if err != nil {
		return err
	}
	if len(occupied) == 0 {
		return fmt.Errorf("there is no Application or ApplicationSet in %s", e.place(loaded))
	}
	for _, entry := range loaded.namespaces {
		// A manifest without a namespace may be meant for any.
		if !occupied[""] && !slices.ContainsFunc(slices.Collect(maps.Keys(occupied)), argocd.Namespaces{entry}.Contains) {
			warn("there is no Application or ApplicationSet in the namespace " + entry)
		}
	}
	return nil
}

func (e *explainer) list(ctx context.Context, loaded *setup, warn func(string), each func(*argocd.Object)) error {
	if e.manifests != "" {
		return loaded.readManifests(e.manifests, each, warn)
	}
	cluster, err := loaded.connectToArgoCD()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	return argocd.NewClient(cluster).ListAll(ctx, loaded.namespaces, each)
}

// place says where it searched, for an error.
func (e *explainer) place(loaded *setup) string {
	namespaces := "the namespace " + strings.Join(loaded.namespaces, " or ")
	switch {
	case e.manifests == "":
		return namespaces + ": check --namespace and --context"
	case len(loaded.namespaces) == 0:
		return e.manifests
	default:
		return e.manifests + " for " + namespaces
	}
}
