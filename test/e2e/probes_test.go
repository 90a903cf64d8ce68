//go:build e2e

package e2e

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	certutil "k8s.io/client-go/util/cert"

	"github.com/refnudge/refnudge/test/harness"
)

// exchange sends a request byte for byte, and returns the whole answer.
func exchange(t *testing.T, addr, request string) string {
	t.Helper()
	connection, err := net.Dial("tcp", addr)
	harness.Check(t, err)
	defer connection.Close()
	_, err = io.WriteString(connection, request)
	harness.Check(t, err)
	answer, err := io.ReadAll(connection)
	harness.Check(t, err)
	return string(answer)
}

func TestEveryBalancersProbeGets200(t *testing.T) {
	replica := refnudge.Serve(t, namespace(t).Kubeconfig(), "REFNUDGE_WEBHOOK_PATH=/hooks/git")
	for _, method := range []string{"GET", "HEAD", "OPTIONS"} {
		for _, path := range []string{"/", "/healthz", "/readyz", "/hooks/git"} {
			for _, rest := range []string{"HTTP/1.0", "HTTP/1.1\r\nHost: 10.0.0.7:7000\r\nConnection: close", "HTTP/1.1\r\nHost:\r\nConnection: close"} {
				expectText(t, exchange(t, replica.Addr, method+" "+path+" "+rest+"\r\n\r\n"), " 200 OK")
			}
		}
	}
	for _, path := range []string{"/api/webhook", "/metrics", "/status.json", "/debug/pprof/"} {
		expect(t, harness.Get(t, replica.URL+path), http.StatusNotFound, `"code":"not_found"`)
	}
	expectText(t, exchange(t, replica.Addr, "PUT /hooks/git HTTP/1.0\r\n\r\n"), " 405 ", "Allow: GET, HEAD, OPTIONS, POST")

	if got := replica.Metric(`refnudge_probes_total{code="200",path="/hooks/git"}`); got != 9 {
		t.Errorf("%v probes counted, want 9", got)
	}
	expectText(t, replica.Log(), "!probe")
}

func TestSelfSignedHTTPSTakesProbesAndDeliveries(t *testing.T) {
	n := namespace(t, harness.GitSet("deploy"))
	replica := refnudge.Serve(t, n.Kubeconfig(), "REFNUDGE_TLS_SELF_SIGNED=true")
	expect(t, harness.Get(t, "https://"+replica.Addr), http.StatusOK)
	expect(t, replica.Deliver(harness.Push("deploy")), http.StatusOK)
	expectRefreshed(t, n, harness.SetKind, "deploy")

	expectText(t, exchange(t, replica.Addr, "GET / HTTP/1.0\r\n\r\n"), " 400 ")
	expectText(t, replica.Log(), "!handshake")
}

func TestACertificateIsReloadedOnlyOnceItIsWhole(t *testing.T) {
	n, dir := namespace(t), t.TempDir()
	pair := func(host string) (string, string) {
		certificate, key, err := certutil.GenerateSelfSignedCertKey(host, nil, nil)
		harness.Check(t, err)
		return string(certificate), string(key)
	}
	certificate, key := pair("first")
	replica := refnudge.Serve(t, n.Kubeconfig(),
		"REFNUDGE_TLS_CERT_FILE="+harness.WriteFile(t, dir, "tls.crt", certificate), "REFNUDGE_TLS_KEY_FILE="+harness.WriteFile(t, dir, "tls.key", key))
	served := func() string {
		connection, err := tls.Dial("tcp", replica.Addr, &tls.Config{InsecureSkipVerify: true})
		harness.Check(t, err)
		defer connection.Close()
		return fmt.Sprint(connection.ConnectionState().PeerCertificates[0].DNSNames)
	}

	certificate, key = pair("second")
	harness.WriteFile(t, dir, "tls.crt", certificate)
	harness.Eventually(t, "the mismatch is logged", func() bool {
		expectText(t, served(), "first")
		return strings.Contains(replica.Log(), "cannot reload the certificate")
	})
	harness.WriteFile(t, dir, "tls.key", key)
	harness.Eventually(t, "the new certificate is served", func() bool { return served() == "[second]" })
}
