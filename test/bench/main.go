// Bench measures the real binary. It reads /proc, so it runs on Linux only.
// docs/performance.md describes each measurement.
package main

import (
	"os"

	"github.com/refnudge/refnudge/test/harness"
)

// bench is what every measurement starts from.
type bench struct {
	t        harness.T
	binary   harness.Binary
	cluster  *harness.Cluster
	payloads payloads
}

// besideArgoCD is false with ALONE set, which leaves out Argo CD's own webhooks.
func besideArgoCD() bool { return os.Getenv("ALONE") == "" }

func main() {
	harness.MainOnLoopback(func(t harness.T) int {
		modes := map[string]func(*bench){
			"compare": (*bench).compare, "deploy": (*bench).deploy, "standin": (*bench).standIn, "wide": (*bench).wide,
			"features": (*bench).features, "soak": (*bench).soak,
		}
		if len(os.Args) != 2 || modes[os.Args[1]] == nil {
			t.Fatalf("usage: bench compare|deploy|standin|wide|features|soak")
		}
		modes[os.Args[1]](&bench{
			t:        t,
			binary:   harness.Build(t),
			cluster:  harness.StartCluster(t, harness.ArgoCRDs()...),
			payloads: newPayloads(t),
		})
		return 0
	})
}
