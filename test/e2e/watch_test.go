//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/refnudge/refnudge/test/harness"
)

func TestAnUnansweredListAfterAnExpiredWatchIsReportedAndSentAgain(t *testing.T) {
	n := namespace(t, harness.GitSet("old"))
	target, err := url.Parse(n.Config.Host)
	harness.Check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.FlushInterval = -1
	proxy.Transport, err = rest.TransportFor(n.Config)
	harness.Check(t, err)

	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/applicationsets") {
			// The first is the list at start.
			switch requests.Add(1) {
			case 2:
				_, _ = io.WriteString(w, `{"type":"ERROR","object":{"kind":"Status","reason":"Expired","code":410}}`+"\n")
				return
			case 3:
				<-r.Context().Done()
				return
			}
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	replica := refnudge.Serve(t, "KUBECONFIG="+valuesFile(t, `{apiVersion: v1, kind: Config, current-context: c,
		clusters: [{name: c, cluster: {server: "`+server.URL+`"}}], contexts: [{name: c, context: {cluster: c, namespace: `+n.Name+`}}]}`))
	n.Apply(harness.GitSet("new"))
	n.Delete(harness.SetKind, "old")

	harness.Eventually(t, "the watch is unhealthy", func() bool {
		return requests.Load() >= 3 && replica.Metric(`refnudge_watch_healthy{kind="ApplicationSet"`) == 0
	})
	replica.AwaitLog("the API server sent nothing for 15s")
	harness.Eventually(t, "the watch is healthy", func() bool { return replica.Metric("refnudge_watch_healthy") == 2 })
	expect(t, replica.Deliver(harness.Push("new")), http.StatusOK, `"matched":1`)
	expect(t, replica.Deliver(harness.Push("old")), http.StatusOK, `"matched":0`)
}
