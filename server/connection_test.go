package server

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/config"
	"github.com/refnudge/refnudge/internal/limits"
)

const (
	post         = "POST / HTTP/1.1\r\nHost: hook\r\n"
	whole        = post + "\r\n"
	roomForTests = 20 * limits.ConnectionCost
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve reads each body and answers 200.
func serve(t *testing.T, https bool) (addr string) {
	s := &Server{Options: Options{Log: zap.NewNop()}}
	secure, err := tlsConfig(config.Settings{TLSSelfSigned: https}, s.Log)
	check(t, err)
	e, err := s.listen("LISTEN", "127.0.0.1:0", roomForTests, secure)
	check(t, err)
	e.route(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
	}))
	go func() { _ = e.server.Serve(e.listener) }()
	t.Cleanup(func() { e.server.Close() })
	return e.listener.Addr().String()
}

func dial(t *testing.T, addr string, https bool) net.Conn {
	c, err := net.Dial("tcp", addr)
	check(t, err)
	t.Cleanup(func() { c.Close() })
	check(t, c.SetDeadline(time.Now().Add(limits.HeaderTimeout/2)))
	if https {
		return tls.Client(c, &tls.Config{InsecureSkipVerify: true})
	}
	return c
}

func expectStatus(t *testing.T, c net.Conn, request string, want int) {
	t.Helper()
	_, _ = io.WriteString(c, request)
	reply, err := http.ReadResponse(bufio.NewReader(c), nil)
	check(t, err)
	defer reply.Body.Close()
	if reply.StatusCode != want {
		t.Errorf("%.80q got %d, want %d", request, reply.StatusCode, want)
	}
}

func overBothSchemes(t *testing.T, test func(t *testing.T, connect func() net.Conn)) {
	for _, https := range []bool{false, true} {
		t.Run(fmt.Sprint("https=", https), func(t *testing.T) {
			addr := serve(t, https)
			test(t, func() net.Conn { return dial(t, addr, https) })
		})
	}
}

func TestTooManyHeadersGet431WithoutWaitingForTheirEnd(t *testing.T) {
	var trailers strings.Builder
	trailers.WriteString("Transfer-Encoding: chunked\r\nTrailer: a")
	for i := range limits.MaxHeaderCount {
		fmt.Fprint(&trailers, ",a", i)
	}
	overBothSchemes(t, func(t *testing.T, connect func() net.Conn) {
		for _, headers := range []string{
			strings.Repeat("a:\r\n", limits.MaxHeaderCount+1) + "\r\n", strings.Repeat("a:\n", 6500), trailers.String() + "\r\n\r\n",
			"a:" + strings.Repeat("x", 2*limits.MaxHeaders),
		} {
			c := connect()
			expectStatus(t, c, whole, http.StatusOK)
			expectStatus(t, c, post+headers, http.StatusRequestHeaderFieldsTooLarge)
		}
	})
}

func TestLinesOfBodiesAndOfEarlierRequestsAreNotHeaders(t *testing.T) {
	overBothSchemes(t, func(t *testing.T, connect func() net.Conn) {
		c := connect()
		for range 50 {
			expectStatus(t, c, post+strings.Repeat("a:\r\n", limits.MaxHeaderCount-1)+"Content-Length: 20000\r\n\r\n"+strings.Repeat("line\n", 4000), http.StatusOK)
		}
	})
}

func TestStalledConnectionsGiveWayToNewAndIdleOnes(t *testing.T) {
	overBothSchemes(t, func(t *testing.T, connect func() net.Conn) {
		idle := connect()
		expectStatus(t, idle, whole, http.StatusOK)
		var stalled []net.Conn
		for range 60 {
			c := connect()
			expectStatus(t, c, post+"Expect: 100-continue\r\nContent-Length: 9\r\n\r\n", http.StatusContinue)
			stalled = append(stalled, c)
		}
		expectStatus(t, connect(), whole, http.StatusOK)
		expectStatus(t, idle, whole, http.StatusOK)
		if _, err := io.ReadAll(stalled[0]); err != nil {
			t.Errorf("the oldest was not closed: %v", err)
		}
	})
}

func TestPlainHTTPToAnHTTPSPortGets400(t *testing.T) {
	expectStatus(t, dial(t, serve(t, true), false), whole, http.StatusBadRequest)
}
