//go:build e2e

// Package e2e drives the real binary against real servers.
package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/test/harness"
)

//nolint:gochecknoglobals // TestMain has no other way to hand them over.
var (
	cluster  *harness.Cluster
	refnudge harness.Binary
)

func TestMain(m *testing.M) {
	harness.MainOnLoopback(func(t harness.T) int {
		refnudge = harness.Build(t, "-race")
		cluster = harness.StartCluster(t, append(harness.ArgoCRDs(), harness.InRepo("test/harness/crds/exposure.yaml"))...)
		return m.Run()
	})
}

// namespace gives a parallel test a namespace of its own, with the objects in it.
func namespace(t *testing.T, objects ...string) *harness.Namespace {
	t.Helper()
	t.Parallel()
	return namespaceAlone(t, objects...)
}

// namespaceAlone is for a test whose load would keep Kubernetes from answering the others in time.
func namespaceAlone(t *testing.T, objects ...string) *harness.Namespace {
	t.Helper()
	n := cluster.Namespace(t, "test-")
	n.Apply(objects...)
	return n
}

func expect(t *testing.T, reply harness.Reply, status int, texts ...string) {
	t.Helper()
	if reply.Status != status {
		t.Errorf("got %.500s, want %d", reply, status)
	}
	expectText(t, reply.Body, texts...)
}

// expectText looks for each text, or for its absence if it starts with "!".
func expectText(t *testing.T, in string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if wanted, absent := strings.CutPrefix(text, "!"); strings.Contains(in, wanted) == absent {
			t.Errorf("expected %q in:\n%.3000s", text, in)
		}
	}
}

func expectRefreshed(t *testing.T, n *harness.Namespace, kind string, want ...string) {
	t.Helper()
	key := map[string]string{harness.SetKind: harness.SetRefresh, harness.AppKind: harness.Refresh}[kind]
	if got := n.Annotated(kind, key); !slices.Equal(got, want) {
		t.Errorf("refreshed %ss: got %q, want %q", kind, got, want)
	}
}

func awaitAnnotation(t *testing.T, n *harness.Namespace, kind, name, key, want string) {
	t.Helper()
	harness.Eventually(t, name+" has "+key+"="+want, func() bool { return n.Annotation(kind, name, key) == want })
}

func gitApp(name string) string {
	return harness.App(name, "", harness.Source(harness.RepoURL(name), "HEAD", "."))
}
