//go:build e2e

package e2e

import (
	"net/http"
	"testing"

	"github.com/refnudge/refnudge/test/harness"
)

func TestAPushDeploysThroughTheRealArgoCD(t *testing.T) {
	n := namespace(t)
	n.StartArgoCD(harness.StackOptions{})
	repository := harness.ServeRepository(t, "deploy", nil)
	fleet := n.Fleet(repository, repository.URL)
	fleet.Add(3)
	fleet.Deploy()
	replica := refnudge.Serve(t, n.Kubeconfig())

	push, live := fleet.Change(1)
	expect(t, replica.Deliver(push), http.StatusOK)
	harness.Eventually(t, "the changed ConfigMap is live", live)

	expect(t, replica.Deliver(fleet.Add(4)), http.StatusOK)
	harness.Eventually(t, "the new directory's ConfigMap is live", func() bool { return fleet.ConfigMaps.Has(harness.FleetApp(3)) })
}
