//go:build e2e

package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/refnudge/refnudge/test/harness"
)

// Built without the race detector, which multiplies memory.
func TestSignedFloodsStayUnder256MiB(t *testing.T) {
	n := namespaceAlone(t, harness.GitSet("deploy"), harness.GitSet("flooded"))
	replica := harness.Build(t).Serve(t, n.Kubeconfig())
	var slowest time.Duration
	deliver := func(body string, status int, text string) {
		crafted, answered := harness.GitHub("push", body), make(chan harness.Reply, 1)
		go func() {
			// An error leaves the reply without a status.
			reply, _ := crafted.Post(harness.NewClient(false), replica.URL+"/api/webhook")
			answered <- reply
		}()
		harness.Eventually(t, "the crafted push is answered", func() bool {
			slowest = max(slowest, timeAnotherPush(t, replica))
			return len(answered) > 0
		})
		expect(t, <-answered, status, text)
	}
	rest := "," + string(harness.Push("flooded").Body[1:])
	for _, c := range []struct{ opening, item, closing string }{
		{`{"commits":[`, `{},`, `{}]`},
		{`{"commits":[{"added":[`, `"a",`, `"a"]}]`},
		{`{"commits":[{"added":[`, `"` + strings.Repeat("\xff", 1300) + `",`, `"a"]}]`},
		{`{"before":"`, "\xff", `"`},
		{`{"`, "~", `":1`},
	} {
		for prefix, encode := range map[string]func(string) string{"": strings.Clone, "payload=": url.QueryEscape} {
			opening, item, closing := prefix+encode(c.opening), encode(c.item), encode(c.closing+rest)
			for _, size := range []int{4 << 20, 25 << 20} {
				body := opening + strings.Repeat(item, (size-len(opening)-len(closing))/len(item)) + closing
				deliver(body, http.StatusOK, "flooded")
			}
		}
	}
	deliver(`{"commits":[`+strings.Repeat(`{},`, 40<<20/3)+`{}]`+rest, http.StatusRequestEntityTooLarge, "too_large")
	expectRefreshed(t, n, harness.SetKind, "deploy", "flooded")
	t.Logf("slowest push: %v", slowest)
	expectLittleMemory(t, replica)
}
