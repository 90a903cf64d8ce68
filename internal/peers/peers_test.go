package peers

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/refnudge/refnudge/internal/journal"
	"github.com/refnudge/refnudge/internal/limits"
)

func listing(name string, others ...journal.Peer) *Group {
	g := New(name, func() []journal.Peer { return others })
	g.Locate(netip.MustParseAddrPort("127.0.0.1:1"), "")
	return g
}

func TestOnlyAListedReplicasFreshRequestIsAnswered(t *testing.T) {
	asker, stranger := listing("asker"), listing("stranger")
	target := listing("target", journal.Peer{PublicKey: "bad"}, asker.own)
	for name, prepare := range map[string]func(*http.Request){
		"listed":      func(r *http.Request) { asker.sign(r, target.own, time.Now()) },
		"unsigned":    func(*http.Request) {},
		"unlisted":    func(r *http.Request) { stranger.sign(r, target.own, time.Now()) },
		"old":         func(r *http.Request) { asker.sign(r, target.own, time.Now().Add(-time.Hour)) },
		"for another": func(r *http.Request) { asker.sign(r, stranger.own, time.Now()) },
		"altered":     func(r *http.Request) { asker.sign(r, target.own, time.Now()); r.URL.RawQuery = "q=b" },
	} {
		request, reply := httptest.NewRequest(http.MethodGet, Path+"?q=a", nil), httptest.NewRecorder()
		prepare(request)
		target.Guard(http.NotFoundHandler()).ServeHTTP(reply, request)
		if (reply.Code == http.StatusUnauthorized) == (name == "listed") {
			t.Errorf("%s: got %d", name, reply.Code)
		}
	}
}

func TestABadAnswerIsAnErrorAndCostsNoOther(t *testing.T) {
	serve := func(name string, handler http.HandlerFunc) journal.Peer {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return journal.Peer{Name: name, Address: server.Listener.Addr().String()}
	}
	good := serve("good", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "7") })
	answers := Ask[int](t.Context(), listing("asker", good,
		serve("redirects", http.RedirectHandler("http://"+good.Address, http.StatusFound).ServeHTTP),
		serve("hangs", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }),
		serve("too large", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, "7"+strings.Repeat(" ", limits.MaxPeerAnswer))
		}),
		journal.Peer{Name: "asker", Address: "127.0.0.1:1", PublicKey: "of its earlier self"},
	), "")
	if len(answers) != 4 {
		t.Fatalf("got %+v", answers)
	}
	for _, answer := range answers {
		if (answer.Err == nil && answer.Body == 7) != (answer.Name == "good") {
			t.Errorf("got %+v", answer)
		}
	}
}

func TestThePodsAddressStandsInForAWildcard(t *testing.T) {
	for _, c := range [][3]string{{"[::]:8080", "10.0.0.7", "10.0.0.7:8080"}, {"127.0.0.1:9", "10.0.0.7", "127.0.0.1:9"}, {"[::]:8080", "", ""}} {
		if own, reachable := New("a", nil).Locate(netip.MustParseAddrPort(c[0]), c[1]); own.Address != c[2] || reachable != (c[2] != "") {
			t.Errorf("%v: got %q", c, own.Address)
		}
	}
}
