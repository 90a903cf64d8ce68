package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The kinds and annotations, spelled out again so that a typo in the product fails.
const (
	SetKind = "ApplicationSet"
	AppKind = "Application"

	SetRefresh = "argocd.argoproj.io/application-set-refresh"
	Owed       = "refnudge/owed"
	Refresh    = "argocd.argoproj.io/refresh"
	Hydrate    = "argocd.argoproj.io/hydrate"

	argoVersion = "argoproj.io/v1alpha1"
	destination = `project: default, destination: {server: "https://kubernetes.default.svc", namespace: default}`
)

// Set is the YAML of an ApplicationSet with one generator, given in flow style.
func Set(name, generator string) string {
	return setOf(name, generator, `name: "`+name+`-{{path.basename}}"`, destination+", "+Source(RepoURL("manifests"), "HEAD", "{{path}}"))
}

// setOf takes the fields of the template's metadata and spec, in flow style.
func setOf(name, generators, metadata, spec string) string {
	return fmt.Sprintf(`
apiVersion: %s
kind: ApplicationSet
metadata: {name: %s}
spec:
  generators: [%s]
  template:
    metadata: {%s}
    spec: {%s}
`, argoVersion, name, generators, metadata, spec)
}

// GitGenerator follows one revision of a repository.
func GitGenerator(url, revision string) string {
	return fmt.Sprintf(`{git: {repoURL: %q, revision: %q, directories: [{path: "apps/*"}]}}`, url, revision)
}

// GitSet is a set that follows the default branch of github.com/acme/NAME.
func GitSet(name string) string { return Set(name, GitGenerator(RepoURL(name), "HEAD")) }

// RepoURL is the URL of github.com/acme/NAME.
func RepoURL(name string) string { return "https://github.com/acme/" + name }

// App is the YAML of an Application. metadata and spec are further fields, in flow style.
func App(name, metadata, spec string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: Application\nmetadata: {name: %s, %s}\nspec: {%s, %s}\n", argoVersion, name, metadata, destination, spec)
}

// Source is an Application's source field.
func Source(url, revision, path string) string {
	return fmt.Sprintf("source: {repoURL: %q, targetRevision: %q, path: %q}", url, revision, path)
}

// Many returns the results of each for 0 to count-1.
func Many(count int, each func(i int) string) []string {
	all := make([]string, count)
	for i := range all {
		all[i] = each(i)
	}
	return all
}

// Parse reads YAML documents.
func Parse(t T, documents ...string) []*unstructured.Unstructured {
	t.Helper()
	var objects []*unstructured.Unstructured
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(strings.Join(documents, "\n---\n"))); ; {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		Check(t, err)
		if object.Object != nil {
			objects = append(objects, object)
		}
	}
}

// Apply creates objects in the namespace.
func (n *Namespace) Apply(documents ...string) {
	n.t.Helper()
	var creations errgroup.Group
	creations.SetLimit(8)
	for _, object := range Parse(n.t, documents...) {
		object.SetNamespace(n.Name)
		creations.Go(func() error { return n.Client.Create(context.Background(), object) })
	}
	Check(n.t, creations.Wait())
}

func (n *Namespace) ref(kind, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(argoVersion)
	object.SetKind(kind)
	object.SetNamespace(n.Name)
	object.SetName(name)
	return object
}

// Get reads one of Argo CD's objects.
func (n *Namespace) Get(kind, name string) *unstructured.Unstructured {
	n.t.Helper()
	object := n.ref(kind, name)
	Check(n.t, n.Client.Get(context.Background(), client.ObjectKeyFromObject(object), object))
	return object
}

// Annotation is empty if the object lacks it.
func (n *Namespace) Annotation(kind, name, key string) string {
	n.t.Helper()
	return n.Get(kind, name).GetAnnotations()[key]
}

// Annotated lists the objects of a kind that have an annotation, or all if key is empty.
func (n *Namespace) Annotated(kind, key string) []string {
	n.t.Helper()
	list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: argoVersion, Kind: kind + "List"}}
	Check(n.t, n.Client.List(context.Background(), list, client.InNamespace(n.Name)))
	var names []string
	for _, object := range list.Items {
		if _, has := object.Annotations[key]; has || key == "" {
			names = append(names, object.Name)
		}
	}
	return names
}

// Patch applies a merge patch. That of a set's status goes to its subresource.
func (n *Namespace) Patch(kind, name, patch string) {
	n.t.Helper()
	merge := client.RawPatch(types.MergePatchType, []byte(patch))
	if kind == SetKind && strings.HasPrefix(patch, `{"status"`) {
		Check(n.t, n.Client.Status().Patch(context.Background(), n.ref(kind, name), merge))
		return
	}
	Check(n.t, n.Client.Patch(context.Background(), n.ref(kind, name), merge))
}

// Unannotate removes annotations, as Argo CD does when it has refreshed.
func (n *Namespace) Unannotate(kind, name string, keys ...string) {
	n.t.Helper()
	n.Patch(kind, name, `{"metadata":{"annotations":{"`+strings.Join(keys, `":null,"`)+`":null}}}`)
}

// Delete deletes one of Argo CD's objects.
func (n *Namespace) Delete(kind, name string) {
	n.t.Helper()
	Check(n.t, n.Client.Delete(context.Background(), n.ref(kind, name)))
}
