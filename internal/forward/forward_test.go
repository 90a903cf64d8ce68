package forward_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/config"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/forward"
	"github.com/refnudge/refnudge/internal/journal"
	"github.com/refnudge/refnudge/internal/metrics"
	"github.com/refnudge/refnudge/internal/repo"
	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/secrets"
)

func push(name string) event.Event {
	return event.Event{
		Sender: event.GitHub, ID: "theirs", Verified: true, Kind: event.Push, Repos: []repo.ID{{Host: "github.com", Path: "acme/" + name}},
		UnderPrefix: true, DefaultBranch: "main", Files: []string{name}, AllFiles: true, Scopes: []repo.Scope{{{Host: "github.com", Path: "acme/…"}}},
		Refs: []event.Ref{{Type: event.Branch, Name: "main", Before: "aaaaaaa", After: "ccccccc", Commits: []string{"bbbbbbb"}}},
	}
}

func serve(t testing.TB, handler http.HandlerFunc) config.Target {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return config.Target{Name: server.Listener.Addr().String(), URL: server.URL + "/?token=hidden", Secrets: []string{"secret"}}
}

// receiving verifies and decodes as refnudge does.
func receiving(each func(event.Event)) http.HandlerFunc {
	receiver, _ := scm.NewReceiver(scm.All(), func() secrets.Set { return secrets.Set{"webhook.generic.secret": {Values: []string{"secret"}}} }, nil)
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if m, refused := receiver.Receive(&scm.Delivery{Header: r.Header, Body: body}); refused == nil {
			each(m.Event)
			fmt.Fprint(w, `{"outcome":"refreshed","matched":3}`)
		}
	}
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
}

func start(t testing.TB, targets func() []config.Target) *forward.Forwarder {
	f := forward.New(forward.Options{Targets: targets, Metrics: metrics.New("test"), Journal: journal.New(journal.Options{Metrics: metrics.New("test")}), Log: zap.NewNop()})
	go f.Run(t.Context())
	return f
}

func to(t testing.TB, targets ...config.Target) *forward.Forwarder {
	return start(t, func() []config.Target { return targets })
}

func send(f *forward.Forwarder, e event.Event) []forward.Result {
	return f.Start(delivery.New(e, time.Now()))()
}

func awaitFinished(t *testing.T, f *forward.Forwarder) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for ; f.Unfinished() != nil; time.Sleep(10 * time.Millisecond) {
		if ctx.Err() != nil {
			t.Fatal(f.Unfinished())
		}
	}
}

func TestAnEventArrivesWholeWhileAnotherTargetHangs(t *testing.T) {
	arrived := make(chan event.Event, 1)
	f := to(t, serve(t, func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }), serve(t, receiving(func(e event.Event) { arrived <- e })))
	d := delivery.New(push("a"), time.Now())
	results, got := f.Start(d)(), <-arrived
	if results[0].Result != forward.Queued || got.Route.Delivery != d.ID {
		t.Errorf("got %+v by %+v", results, got.Route)
	}
	got.Route = event.Route{}
	if diff := cmp.Diff(push("a"), got); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyVerifiedEventsOfATargetsRepositoriesGoToIt(t *testing.T) {
	target := serve(t, receiving(func(event.Event) {}))
	target.Repos, _ = repo.ParseScope([]string{"github.com/acme/a*"})
	f, unsigned := to(t, target), push("a")
	unsigned.Verified = false
	if got := []int{len(send(f, push("a"))), len(send(f, push("b"))), len(send(f, unsigned))}; !cmp.Equal(got, []int{1, 0, 0}) {
		t.Errorf("got %v results", got)
	}
}

func TestOnlyRefnudges200OrOutOfScopeEndsADelivery(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	secure := httptest.NewTLSServer(receiving(func(event.Event) {}))
	defer secure.Close()
	untrusted := config.Target{Name: "tls", URL: secure.URL + "/?token=hidden", Secrets: []string{"secret"}}
	trusted := untrusted
	trusted.CA = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}))
	for want, targets := range map[forward.Word][]config.Target{
		forward.Delivered:  {trusted},
		forward.OutOfScope: {serve(t, answering(403, `{"code":"out_of_scope"}`))},
		forward.Queued: {
			untrusted, serve(t, http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP), serve(t, answering(200, "<html>")),
			serve(t, answering(202, `{"outcome":"accepted"}`)), serve(t, answering(401, `{"code":"not_verified"}`)), serve(t, answering(403, "")),
		},
	} {
		for _, target := range targets {
			f := to(t, target)
			got := send(f, push("a"))[0]
			if want != forward.Queued && got.Result == forward.Queued && got.Error == "" {
				awaitFinished(t, f)
			} else if got.Result != want || strings.Contains(got.Error, "hidden") || (f.Unfinished() != nil) != (want == forward.Queued) {
				t.Errorf("got %+v, want %s", got, want)
			}
		}
	}
}

func TestATargetThatIsBackGetsWhatItMissedMerged(t *testing.T) {
	var up atomic.Bool
	arrived := make(chan event.Event, 10)
	f := to(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if up.Load() {
			receiving(func(e event.Event) { arrived <- e })(w, r)
		}
	}))
	for _, file := range []string{"one", "two"} {
		e := push("a")
		e.Files = []string{file}
		f.Resume(journal.Entry{Target: f.Targets()[0].Name, Received: time.Now(), Event: e})
	}
	up.Store(true)
	awaitFinished(t, f)
	if got := <-arrived; len(arrived) > 0 || !got.AllFiles || !cmp.Equal(got.Files, []string{"one", "two"}) {
		t.Errorf("got %+v, and %d more", got, len(arrived))
	}
}

func TestADeadTargetLeavesRoomForOthersAndItsRemovalDropsItsBacklog(t *testing.T) {
	dead, other := serve(t, answering(503, "")), serve(t, answering(503, ""))
	var targets atomic.Pointer[[]config.Target]
	targets.Store(&[]config.Target{dead})
	f := start(t, func() []config.Target { return *targets.Load() })
	kept := 0
	for kept < 1000 && send(f, push(fmt.Sprint(kept)))[0].Result == forward.Queued {
		kept++
	}
	targets.Store(&[]config.Target{dead, other})
	if got := send(f, push("last")); kept < 200 || got[0].Result != forward.Dropped || got[1].Result != forward.Queued {
		t.Errorf("got %+v after %d", got, kept)
	}
	targets.Store(&[]config.Target{})
	awaitFinished(t, f)
}

func TestAFullMeshEndsAfterOneRound(t *testing.T) {
	const size = 6
	var (
		targets  [size]config.Target
		members  [size]atomic.Pointer[forward.Forwarder]
		requests atomic.Int32
	)
	for i := range size {
		targets[i] = serve(t, receiving(func(e event.Event) {
			requests.Add(1)
			send(members[i].Load(), e)
		}))
	}
	for i := range size {
		members[i].Store(to(t, append(append([]config.Target{}, targets[:i]...), targets[i+1:]...)...))
	}
	send(members[0].Load(), push("a"))
	awaitFinished(t, members[0].Load())
	// The first does not know its own URL, so each of the others tells it once.
	if got := requests.Load(); got != 2*(size-1) {
		t.Errorf("got %d requests", got)
	}
}

func BenchmarkTargets(b *testing.B) {
	for _, count := range []int{1, 10, 100} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var targets []config.Target
			for range count {
				targets = append(targets, serve(b, receiving(func(event.Event) {})))
			}
			f := to(b, targets...)
			for b.Loop() {
				send(f, push("a"))
			}
		})
	}
}

func TestADropFurtherOnIsReported(t *testing.T) {
	next := serve(t, answering(http.StatusAccepted, `{"outcome":"accepted","forwarded":[{"name":"far","result":"dropped"}]}`))
	if got := send(to(t, next), push("deploy")); got[0].Result != forward.Dropped {
		t.Errorf("got %+v", got)
	}
}

func TestAnEntryThatOutgrowsItsRefsIsStillRemoved(t *testing.T) {
	var up atomic.Bool
	f := to(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if up.Load() {
			receiving(func(event.Event) {})(w, r)
		}
	}))
	for round := range 2 {
		wide := push("deploy")
		wide.Refs = nil
		for i := range 18 {
			wide.Refs = append(wide.Refs, event.Ref{Name: fmt.Sprint(i), After: fmt.Sprintf("abcdef%d%d", round, i)})
		}
		send(f, wide)
	}
	up.Store(true)
	awaitFinished(t, f)
}
