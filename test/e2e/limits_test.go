//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/refnudge/refnudge/test/harness"
)

func paddedPush(size int) harness.Delivery {
	push := string(harness.Push("deploy").Body)
	const opening = `{"padding":"`
	return harness.GitHub("push", opening+strings.Repeat("x", size-len(opening)-len(push)-1)+`",`+push[1:])
}

func TestBodiesWorkUpTo25MiB(t *testing.T) {
	n := namespace(t, harness.GitSet("deploy"))
	replica := harness.Build(t).Serve(t, n.Kubeconfig())
	for size, status := range map[int]int{25 << 20: http.StatusOK, 25<<20 + 1: http.StatusRequestEntityTooLarge} {
		for _, announced := range []int{size, -1} {
			request, err := paddedPush(size).Request(replica.URL + "/api/webhook")
			harness.Check(t, err)
			request.ContentLength = int64(announced)
			reply, err := harness.Do(harness.NewClient(false), request)
			harness.Check(t, err)
			expect(t, reply, status)
		}
	}
	expectRefreshed(t, n, harness.SetKind, "deploy")
}

// Built without the race detector, which multiplies memory.
func TestLargeUploadsStarveNothing(t *testing.T) {
	n := namespaceAlone(t, harness.GitSet("deploy"))
	replica := harness.Build(t).Serve(t, n.Kubeconfig(), "REFNUDGE_GOGS_SECRET="+harness.Secret, chartMemoryLimit)
	wrong := strings.Repeat("0", 64)
	for _, upload := range []harness.Delivery{
		paddedPush(20 << 20).SignedWith("wrong"),
		// These two are parsed before they can be verified.
		{Header: map[string]string{"X-Gitea-Event": "push", "X-Gitea-Signature": wrong}, Body: append([]byte("payload="), bytes.Repeat([]byte("x+"), 10<<20)...)},
		{Body: []byte(`{"eventType":"` + strings.Repeat(`xx\n`, 5<<20) + `"}`)},
	} {
		var uploads sync.WaitGroup
		for range 30 {
			uploads.Go(func() {
				reply, err := upload.Post(harness.NewClient(false), replica.URL+"/api/webhook")
				// An error is an upload that was dropped to make room.
				if err == nil && reply.Status != http.StatusUnauthorized {
					t.Errorf("an upload got %v", reply)
				}
			})
		}
		for range 10 {
			expect(t, harness.Get(t, replica.URL+"/readyz"), http.StatusOK)
			expect(t, replica.Deliver(harness.Push("deploy")), http.StatusOK)
		}
		uploads.Wait()
		expectLittleMemory(t, replica)
	}
}

const chartMemoryLimit = "GOMEMLIMIT=409MiB"

func expectLittleMemory(t *testing.T, replica *harness.Replica) {
	t.Helper()
	_, peak := replica.Memory()
	t.Logf("peak memory: %.0f MiB", peak)
	if peak >= 256 {
		t.Error("that is 256 MiB or more")
	}
}

// timeAnotherPush is for the log alone, since a test's machine may be busy.
func timeAnotherPush(t *testing.T, replica *harness.Replica) time.Duration {
	t.Helper()
	sent := time.Now()
	expect(t, replica.Deliver(harness.Push("deploy")), http.StatusOK, "deploy")
	return time.Since(sent)
}

// flood opens count connections that send opening and then stall. It calls during
// for as long as that takes, and once more with all of them open.
func flood(t *testing.T, url string, count int, opening string, during func()) {
	scheme, addr, _ := strings.Cut(url, "://")
	var senders, holders sync.WaitGroup
	var left atomic.Int64
	left.Store(int64(count))
	open, closeAll := context.WithTimeout(t.Context(), 2*time.Minute)
	defer holders.Wait()
	defer senders.Wait()
	defer closeAll()
	for range 32 {
		senders.Go(func() {
			for left.Add(-1) >= 0 && open.Err() == nil {
				raw, err := new(net.Dialer).DialContext(open, "tcp", addr)
				if err != nil {
					if open.Err() == nil {
						t.Error(err)
					}
					left.Store(0)
					return
				}
				forget := context.AfterFunc(open, func() { raw.Close() })
				connection := raw
				if scheme == "https" {
					connection = tls.Client(raw, &tls.Config{InsecureSkipVerify: true, CurvePreferences: []tls.CurveID{tls.X25519}})
				}
				// This fails if the replica has already hung up.
				_, _ = io.WriteString(connection, opening)
				// Closing what the replica has closed keeps the test within its files and ports.
				holders.Go(func() {
					_, _ = io.Copy(io.Discard, raw)
					forget()
					raw.Close()
				})
			}
		})
	}
	pace := time.NewTicker(50 * time.Millisecond)
	defer pace.Stop()
	for ; left.Load() > 0 && open.Err() == nil; <-pace.C {
		during()
	}
	senders.Wait()
	during()
}

// FLOOD_SCALES=1,10 also runs each flood at ten times its size.
func TestAFloodOfStrangersKeepsNoPushOrProbeOut(t *testing.T) {
	n := cluster.Namespace(t, "test-")
	n.Apply(harness.GitSet("deploy"))
	binary := harness.Build(t)
	const post = "POST /api/webhook HTTP/1.1\r\nHost: hook\r\nX-GitHub-Event: push\r\n"
	headers := func(count, size int) string {
		return strings.Join(harness.Many(count, func(i int) string {
			return strconv.FormatInt(int64(i), 36) + ":" + strings.Repeat("x", size) + "\n"
		}), "")
	}
	for _, load := range []struct {
		name, opening string
		count         int
	}{
		{"no body", post + "Content-Length: 1000\r\n\r\n", 5640},
		{"stalled uploads", post + "Content-Length: 26214400\r\n\r\n" + strings.Repeat("x", 44<<20/328), 328},
		{"empty headers", post + headers(6500, 0), 1400},
		{"long headers", post + headers(190, 160), 1400},
		{"headers behind a probe", "GET / HTTP/1.1\r\nHost: hook\r\n\r\n" + post + headers(950, 0), 1400},
		{"oversized headers", post + headers(1, 60<<10), 1400},
		{"unread bodies", "GET / HTTP/1.1\r\nHost: hook\r\nContent-Length: 26214400\r\n" + headers(190, 160) + "\r\n", 4000},
	} {
		for _, scale := range harness.Sizes(t, "FLOOD_SCALES", "1") {
			for _, port := range []string{"http", "https", "metrics"} {
				t.Run(fmt.Sprintf("%s/%s/%dx", load.name, port, scale), func(t *testing.T) {
					replica := binary.Serve(t, n.Kubeconfig(), chartMemoryLimit, fmt.Sprint("REFNUDGE_TLS_SELF_SIGNED=", port == "https"))
					target := replica.URL
					if port == "metrics" {
						target = replica.MetricsURL
					}
					var slowest time.Duration
					flood(t, target, load.count*scale, load.opening, func() {
						slowest = max(slowest, timeAnotherPush(t, replica))
						expect(t, harness.Get(t, replica.URL+"/readyz"), http.StatusOK)
						expect(t, harness.Get(t, replica.MetricsURL+"/readyz"), http.StatusOK)
					})
					t.Logf("slowest push: %v", slowest)
					expectLittleMemory(t, replica)
				})
			}
		}
	}
}

func TestTricklingConnectionsAreClosedAndDelayNobody(t *testing.T) {
	n := namespace(t, harness.GitSet("deploy"))
	replica := refnudge.Serve(t, n.Kubeconfig())
	var tricklers sync.WaitGroup
	for i := range 300 {
		connection, err := net.Dial("tcp", replica.Addr)
		harness.Check(t, err)
		defer connection.Close()
		opening := []string{"X-Slow: ", "Content-Length: 26214400\r\n\r\n"}[i%2]
		_, err = io.WriteString(connection, "POST /api/webhook HTTP/1.1\r\nHost: hook\r\n"+opening)
		harness.Check(t, err)
		tricklers.Go(func() {
			// One byte a second. A write fails only a write or two after the close.
			for range 35 {
				if _, err := connection.Write([]byte("x")); err != nil {
					return
				}
				time.Sleep(time.Second)
			}
			t.Errorf("still open after %q", opening)
		})
	}
	expect(t, replica.Deliver(harness.Push("deploy")), http.StatusOK)
	expect(t, replica.Deliver(paddedPush(2<<20)), http.StatusOK)
	tricklers.Wait()
}

func TestBadInputNeverGetsA5xx(t *testing.T) {
	n := namespace(t)
	var settings []string
	for _, name := range []string{"GITLAB_SECRET", "GOGS_SECRET", "BITBUCKET_SECRET", "BITBUCKETSERVER_SECRET", "GENERIC_SECRET"} {
		settings = append(settings, "REFNUDGE_"+name+"="+harness.Secret)
	}
	replica := refnudge.Serve(t, append(settings, n.Kubeconfig())...)
	push := string(harness.Push("deploy").Body)
	const mistyped = `{"ref":7,"repository":[],"project":1,"commits":{},"push":"x","changes":[null]}`
	for _, body := range []string{
		"", "null", "[]", `"text"`, "\x00\xff", push[:len(push)/2], push + "}", "payload=%zz", "payload=",
		mistyped,
		strings.Repeat("[", 500_000), strings.Repeat(`{"repository":`, 100_000), `{"repository":` + strings.Repeat(`{"parent":`, 50_000) + "{}" + strings.Repeat("}", 50_001),
	} {
		signature := harness.Signature(harness.Secret, []byte(body))
		for _, header := range []map[string]string{
			{"X-GitHub-Event": "push", "X-Hub-Signature-256": "sha256=" + signature},
			{"X-Gitlab-Event": "Push Hook", "X-Gitlab-Token": harness.Secret},
			{"X-Gitea-Event": "push", "X-Gitea-Signature": signature},
			{"X-Event-Key": "repo:push", "X-Hook-UUID": "1", "X-Hub-Signature": "sha256=" + signature},
			{"X-Event-Key": "repo:refs_changed", "X-Hub-Signature": "sha256=" + signature},
			{"Authorization": "Bearer " + harness.Secret},
			{},
		} {
			want := 4
			// A host's JSON object is ignored, where a CI job's or a stranger's is refused.
			if fromHost := len(header) > 1; fromHost && body == mistyped {
				want = 2
			}
			if reply := replica.Deliver(harness.Delivery{Header: header, Body: []byte(body)}); reply.Status/100 != want {
				t.Errorf("%v with %.40q: %s", header, body, reply)
			}
		}
	}
	for _, signature := range []string{"", "x", "sha256=", "sha256=zz", "sha1=00", "sha256=" + strings.Repeat("0", 4096), harness.Signature(harness.Secret, []byte(push))} {
		odd := harness.Push("deploy")
		odd.Header["X-Hub-Signature-256"] = signature
		expect(t, replica.Deliver(odd), http.StatusUnauthorized)
	}
}

func TestAFloodOfRejectionsIsCountedButNotLogged(t *testing.T) {
	replica := refnudge.Serve(t, namespace(t).Kubeconfig())
	client, forged := harness.NewClient(true), harness.Push("deploy").SignedWith("wrong")
	for range 2000 {
		_, err := forged.Post(client, replica.URL+"/api/webhook")
		harness.Check(t, err)
	}
	if lines, counted := strings.Count(replica.Log(), "\n"), replica.Metric("refnudge_deliveries_total"); lines > 200 || counted != 2000 {
		t.Errorf("%d log lines, %v counted", lines, counted)
	}
}
