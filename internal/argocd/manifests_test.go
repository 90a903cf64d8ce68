package argocd_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/internal/argocd"
)

const manifests = `# A comment alone.
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: set, namespace: argocd}
---
---
apiVersion: app.k8s.io/v1beta1
kind: Application
metadata: {name: not-argo}
--- # A comment here too.
apiVersion: v1
kind: List
items:
  - {apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: listed}}
  - {apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: malformed}, spec: {sources: 3}}
---
{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: flow}}
---
- just a list
`

func read(t *testing.T, files map[string]string) ([]string, error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	var names []string
	var unreadable error
	err := argocd.ReadManifests(dir, func(_ string, object *argocd.Object) {
		if object.Problem != nil {
			object.Name += "!"
		}
		names = append(names, object.Path())
	}, func(err error) { unreadable = errors.Join(unreadable, err) })
	if err != nil {
		t.Fatal(err)
	}
	return names, unreadable
}

func TestManifestsAreReadAsPeopleSaveThem(t *testing.T) {
	for name, content := range map[string]string{
		"clean.yaml": manifests, "sub/crlf.YML": strings.ReplaceAll(manifests, "\n", "\r\n"),
		"cr.yaml": strings.ReplaceAll(manifests, "\n", "\r"), "bom.yaml": "\ufeff" + manifests, "unended.yaml": strings.TrimSpace(manifests),
	} {
		got, err := read(t, map[string]string{name: content, "README.md": "{", ".git/x.yaml": "{", "empty.yaml": ""})
		if want := []string{"argocd/set", "listed", "malformed!", "flow"}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestABrokenManifestIsNamedAndTheRestIsRead(t *testing.T) {
	got, err := read(t, map[string]string{"a/templates/broken.yaml": "kind: A\n---\n{{- if .Values.x }}\nkind: [B\n---\n" + manifests, "z.yaml": manifests})
	if len(got) != 8 || err == nil || !strings.Contains(err.Error(), "broken.yaml, document 2") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestABrokenFileThatWasAskedForByNameIsAnError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "broken.yaml")
	if err := os.WriteFile(path, []byte("kind: [B\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := argocd.ReadManifests(path, nil, nil); err == nil {
		t.Error("no error")
	}
}
