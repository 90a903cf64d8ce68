//go:build e2e

package e2e

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/refnudge/refnudge/internal/match/costly"
	"github.com/refnudge/refnudge/test/harness"
)

// Built without the race detector, which multiplies memory.
func TestCostlyObjectsAreNamedAndKeepNoPushOut(t *testing.T) {
	n := namespaceAlone(t)
	binary := harness.Build(t)
	watching := binary.Serve(t, n.Kubeconfig())
	var names []string
	for _, object := range append(costly.Objects(1), costly.Objects(10)...) {
		if object.Storable {
			n.Apply(object.JSON)
			names = append(names, `"`+object.Name+`"`)
		}
	}
	n.Apply(harness.GitSet("newer0"), harness.GitSet("newer1"))
	replacement := binary.Serve(t, n.Kubeconfig())

	files := `{"commits":[{"modified":[` + costly.Numbered(29_000, `"docs/%d.md"`, ",") + `]}],`
	large := harness.GitHub("push", files+`"ref":"refs/heads/main","repository":{"default_branch":"main","html_url":"`+costly.Repository+`"}}`)
	for i, replica := range []*harness.Replica{watching, replacement} {
		newer := "newer" + strconv.Itoa(i)
		harness.Eventually(t, "the newer set is indexed and the others are named", func() bool {
			status := harness.Get(t, replica.StatusURL+"/status.json").Body
			return strings.Contains(status, "acme/"+newer) && strings.Count(status, "too large or complex") == len(names)
		})
		expect(t, harness.Get(t, replica.StatusURL+"/status.json"), http.StatusOK, names...)

		began := time.Now()
		expect(t, deliverUntil200(t, replica, harness.Push(newer)), http.StatusOK, newer, "!-x1")
		took := time.Since(began)
		if reply := replica.Deliver(large); reply.Status/100 != 2 || !strings.Contains(reply.Body, "globs-x1") {
			t.Errorf("the tenant's own push got %.500s", reply)
		}
		t.Logf("beside %d objects, another repository's push took %s", len(names), took)
		expectLittleMemory(t, replica)
	}
}
