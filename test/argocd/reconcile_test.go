//go:build argocd

package argocd

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/refnudge/refnudge/test/harness"
)

// fate is what happens to the replica right after its 200.
type fate struct {
	name   string
	befall func(*stage, *harness.Replica)
}

func TestAPushInsideARunningReconcileTakesEffect(t *testing.T) {
	t.Parallel()
	survivable := []fate{
		{"runs on", func(*stage, *harness.Replica) {}},
		{"restarted", func(s *stage, r *harness.Replica) { s.kill(r); s.serve() }},
		{"another starts", func(s *stage, _ *harness.Replica) { s.serve() }},
	}
	forGood := fate{"killed for good", (*stage).kill}

	repeats, cases := harness.Size(t, "REPEATS", 1), together{t: t}
	defer cases.Wait()
	try := func(policy bool, f fate) {
		for _, length := range []time.Duration{500 * time.Millisecond, 3 * time.Second, 12 * time.Second} {
			cases.run(fmt.Sprintf("policy=%t,%s,%s", policy, f.name, length), func(t *testing.T) {
				repeatTogether(t, repeats, func(t *testing.T) {
					s := newStage(t, harness.Manifest("apps", "old", "0"))
					if policy {
						s.installPolicy()
					}
					s.pushInsideAReconcile(s.serve(), length, f)
				})
			})
		}
	}
	for _, f := range survivable {
		try(false, f)
		try(true, f)
	}
	try(true, forGood)
}

func (s *stage) pushInsideAReconcile(replica *harness.Replica, length time.Duration, f fate) {
	apps, plugin := s.WatchApps(), s.servePlugin()
	s.Apply(s.DeployingSet("deploy", harness.Directories(s.repository.URL, "apps/*")+", "+plugin.generator, s.sourceElsewhere()))
	s.RefreshSetUntil("deploy", func() bool { return apps.Get("old").Status.Sync.Revision != "" })
	atRest := harness.Unchanged(3*time.Second, plugin.calls.Load)
	harness.Eventually(s.t, "the set is at rest", func() bool {
		return atRest() && s.Annotation(harness.SetKind, "deploy", harness.SetRefresh) == ""
	})

	// The edit starts a reconcile that reads the cached refs, and so misses this commit.
	push, calls := s.repository.Commit(harness.Manifest("apps", "new", "0")), plugin.calls.Load()
	plugin.length.Store(int64(length))
	s.Patch(harness.SetKind, "deploy", `{"metadata":{"labels":{"edited":"yes"}}}`)
	harness.Eventually(s.t, "a reconcile is past its git generator", func() bool { return plugin.calls.Load() > calls })
	start := time.Now()
	s.deliver(replica, push)
	close(plugin.pushed)
	f.befall(s, replica)

	if !harness.Within(patience, func() bool { return apps.Has("new") }) {
		s.t.Fatalf("no new Application; the set has %v", s.Get(harness.SetKind, "deploy").GetAnnotations())
	}
	s.t.Logf("the new Application came after %.1f s", time.Since(start).Seconds())
}

// plugin is a generator of nothing, which makes each reconcile last a while.
type plugin struct {
	generator     string
	calls, length atomic.Int64
	// pushed keeps a short reconcile from ending before the push has landed, on a busy machine.
	pushed chan struct{}
}

func (s *stage) servePlugin() *plugin {
	p := &plugin{generator: "{plugin: {configMapRef: {name: " + s.Name + "}, requeueAfterSeconds: 86400}}", pushed: make(chan struct{})}
	ended := s.t.Context().Done()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		length := time.Duration(p.length.Load())
		p.calls.Add(1)
		if length > 0 {
			over := time.After(length)
			select {
			case <-p.pushed:
			case <-ended:
			}
			select {
			case <-over:
			case <-ended:
			}
		}
		_, _ = io.WriteString(w, `{"output":{"parameters":[]}}`)
	}))
	s.t.Cleanup(server.Close)
	argocd.Apply(fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {baseUrl: %q, token: $server.secretkey}}`, s.Name, server.URL))
	return p
}

// installPolicy installs the chart's MutatingAdmissionPolicy for this namespace, and waits until it acts.
func (s *stage) installPolicy() {
	s.Apply(s.render(harness.InRepo("charts/refnudge"), "--show-only", "templates/mutatingpolicy.yaml",
		"--api-versions", "admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy"))

	// A set that cannot generate keeps its annotation.
	s.Apply(harness.Set("probe", "{plugin: {configMapRef: {name: missing}}}"))
	defer s.Delete(harness.SetKind, "probe")
	s.Patch(harness.SetKind, "probe", fmt.Sprintf(`{"metadata":{"annotations":{%q:"true"}}}`, harness.SetRefresh))
	removal := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":{%q:null,%q:"1"}}}`, harness.SetRefresh, harness.Owed))
	probe := s.Get(harness.SetKind, "probe")
	harness.Eventually(s.t, "the policy acts", func() bool {
		time.Sleep(250 * time.Millisecond)
		harness.Check(s.t, s.Client.Patch(context.Background(), probe, removal, client.DryRunAll))
		return probe.GetAnnotations()[harness.SetRefresh] != ""
	})
}
