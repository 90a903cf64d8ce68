//go:build e2e

package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/test/harness"
)

// Built without the race detector, which multiplies memory.
func TestSignedFloodsStayUnder256MiB(t *testing.T) {
	n := namespaceAlone(t, harness.GitSet("deploy"), harness.GitSet("flooded"))
	replica := harness.Build(t).Serve(t, n.Kubeconfig())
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
				expect(t, replica.Deliver(harness.GitHub("push", body)), http.StatusOK, "flooded")
				expect(t, replica.Deliver(harness.Push("deploy")), http.StatusOK, "deploy")
			}
		}
	}
	expectRefreshed(t, n, harness.SetKind, "deploy", "flooded")
	_, peak := replica.Memory()
	t.Logf("peak memory: %.0f MiB", peak)
	if peak >= 256 {
		t.Error("that is over 256 MiB")
	}
}
