package argocd_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/kube"
	"github.com/refnudge/refnudge/internal/metrics"
)

// reply is sent a part every ten seconds, and then ends or hangs.
type reply struct {
	status int
	parts  []string
	hangs  bool
}

func says(parts ...string) reply   { return reply{status: http.StatusOK, parts: parts} }
func stalls(parts ...string) reply { return reply{status: http.StatusOK, parts: parts, hangs: true} }

func failure(code int) string {
	return fmt.Sprintf(`{"kind":"Status","apiVersion":"v1","status":"Failure","message":"code %d","code":%[1]d}`, code)
}
func refuses(code int) reply    { return reply{status: code, parts: []string{failure(code)}} }
func errorEvent(code int) reply { return says(`{"type":"ERROR","object":` + failure(code) + "}\n") }

const (
	oldSet    = `{"metadata":{"namespace":"n","name":"old","resourceVersion":"1"}}`
	newSet    = `{"metadata":{"namespace":"n","name":"new","resourceVersion":"2"}}`
	listStart = `{"metadata":{"resourceVersion":"2"},"items":[`
)

// apiServer lists the old set once, gives the scripted replies, and then behaves: it has only the new set.
type apiServer struct {
	mu             sync.Mutex
	lists, watches []reply
}

func (s *apiServer) next(r *http.Request) (reply, time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	script, sound := &s.lists, says(listStart+newSet+"]}")
	length, _ := time.ParseDuration(r.URL.Query().Get("timeoutSeconds") + "s")
	switch {
	case r.Method == http.MethodPost:
		return says(`{"status":{"allowed":true}}`), 0
	case !strings.HasSuffix(r.URL.Path, "/applicationsets"):
		return says(`{"resources":[{"name":"applicationsets"}]}`), 0
	case length > 0 && r.URL.Query().Get("resourceVersion") == "1":
		script, sound = &s.watches, says(`{"type":"DELETED","object":`+oldSet+"}\n"+`{"type":"ADDED","object":`+newSet+"}\n")
	case length > 0:
		script, sound = &s.watches, says()
	}
	if len(*script) == 0 {
		return sound, length
	}
	first := (*script)[0]
	*script = (*script)[1:]
	return first, 0
}

func (s *apiServer) RoundTrip(r *http.Request) (*http.Response, error) {
	answer, lingers := s.next(r)
	ctx := r.Context()
	if answer.status == 0 {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	pause := func(length time.Duration) {
		select {
		case <-ctx.Done():
		case <-time.After(length):
		}
	}
	body, sender := io.Pipe()
	go func() {
		for i, part := range answer.parts {
			pause(time.Duration(min(i, 1)) * 10 * time.Second)
			_, _ = io.WriteString(sender, part)
		}
		if answer.hangs {
			<-ctx.Done()
		}
		pause(lingers)
		_ = sender.CloseWithError(ctx.Err())
	}()
	return &http.Response{StatusCode: answer.status, Header: http.Header{"Content-Type": {"application/json"}}, Body: body, Request: r}, nil
}

func TestAWatchCatchesUpAndSaysHowItDoes(t *testing.T) {
	expired := []reply{errorEvent(410)}
	many := func(one reply) (all []reply) {
		for range 20 {
			all = append(all, one)
		}
		return all
	}
	for name, c := range map[string]struct {
		watches, lists []reply
		// reason is logged, and the gauge goes to 0, unless it is empty.
		reason string
		// keeps says that the old set must still be there when the failure is logged.
		keeps bool
	}{
		"a quiet watch":            {},
		"an expired watch":         {watches: expired},
		"a refused version":        {watches: []reply{refuses(410)}},
		"a 429":                    {watches: []reply{refuses(429), errorEvent(429), errorEvent(410)}, lists: []reply{refuses(429)}},
		"a cut event":              {watches: []reply{says(`{"type":"ADDED","object":{"meta`)}},
		"a mistyped object":        {watches: []reply{says(`{"type":"MODIFIED","object":{"status":3,` + oldSet[1:] + "}\n")}},
		"a slow list":              {watches: expired, lists: []reply{says(listStart, " ", " ", " ", " ", " ", " ", " ", " ", " ", newSet, "]}")}},
		"429 without end":          {watches: many(refuses(429)), reason: "throttled"},
		"410 without end":          {watches: many(errorEvent(410)), reason: "watch_failed"},
		"watches that end at once": {watches: many(says()), reason: "watch_failed"},
		"an error event":           {watches: []reply{errorEvent(500), errorEvent(500)}, reason: "watch_failed"},
		"an event that is no JSON": {watches: []reply{stalls("<html>\n")}, reason: "watch_failed"},
		"an event with no object":  {watches: []reply{stalls(`{"type":"ADDED","object":3}` + "\n")}, reason: "watch_failed"},
		"an event of no type":      {watches: []reply{stalls("{}\n")}, reason: "watch_failed"},
		"a silent watch":           {watches: []reply{stalls(), stalls(), {}}, reason: "cluster_unreachable"},
		"an unanswered list":       {watches: expired, lists: []reply{{}}, reason: "cluster_unreachable", keeps: true},
		"a stalled list":           {watches: expired, lists: []reply{stalls(listStart + newSet)}, reason: "cluster_unreachable", keeps: true},
		"a truncated list": {watches: expired, reason: "watch_failed", keeps: true,
			lists: []reply{says(listStart + newSet), says(listStart + newSet + "]"), says(listStart), says("{}"), says(), says(failure(500))}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				first := says(`{"metadata":{"resourceVersion":"1"},"items":[` + oldSet + "]}")
				// The faults begin after ten sound seconds.
				server := &apiServer{watches: append([]reply{says("", "")}, c.watches...), lists: append([]reply{first}, c.lists...)}
				scheme, version := runtime.NewScheme(), schema.GroupVersion{Version: "v1"}
				metav1.AddToGroupVersion(scheme, version)
				client, err := rest.NewRESTClient(&url.URL{Scheme: "http", Host: "127.0.0.1"}, "", rest.ClientContentConfig{
					Negotiator: runtime.NewClientNegotiator(serializer.NewCodecFactory(scheme).WithoutConversion(), version)}, nil, &http.Client{Transport: server})
				if err != nil {
					t.Fatal(err)
				}
				core, logs := observer.New(zap.InfoLevel)
				cache, measures := argocd.NewCache(), metrics.New("test")
				has := func(name string) bool {
					_, found := cache.Get(argocd.Key{Kind: argocd.ApplicationSet, Namespace: "n", Name: name})
					return found
				}
				ctx, stop := context.WithCancel(t.Context())
				defer stop()
				go argocd.NewWatcher(argocd.NewClient(&kube.Cluster{RESTClient: client}),
					argocd.WatchOptions{Namespaces: argocd.Namespaces{"n"}, Cache: cache, Metrics: measures, Log: zap.New(core)}).Run(ctx)

				gauge, dips, healthy := measures.WatchHealthy.WithLabelValues("ApplicationSet", "n"), 0, true
				for range 2000 {
					time.Sleep(100 * time.Millisecond)
					synctest.Wait()
					was := healthy
					if healthy = isSet(t, gauge); was && !healthy {
						dips++
					}
					server.mu.Lock()
					if c.keeps && len(server.lists) > 0 && !has("old") || c.keeps && was && !healthy && !has("old") {
						t.Error("a list that did not come whole deleted a set")
					}
					server.mu.Unlock()
				}
				var reasons []string
				for _, line := range logs.FilterLevelExact(zap.ErrorLevel).All() {
					reasons = append(reasons, fmt.Sprint(line.ContextMap()["reason"]))
				}
				if strings.Join(reasons, " ") != c.reason || dips != len(reasons) || !healthy || has("old") || !has("new") {
					t.Errorf("want %s; got %d dips, healthy %v, old %v, new %v, and the log %v", cmp.Or(c.reason, "no failure"), dips, healthy, has("old"), has("new"), logs.All())
				}
			})
		})
	}
}

func isSet(t *testing.T, gauge prometheus.Gauge) bool {
	t.Helper()
	var sample dto.Metric
	if err := gauge.Write(&sample); err != nil {
		t.Fatal(err)
	}
	return sample.GetGauge().GetValue() == 1
}
