//go:build argocd

package argocd

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/refnudge/refnudge/test/harness"
)

// firstRelease is the commit of 0.1.0.
const firstRelease = "56cb60f"

// release is a binary, and the chart that came with it.
type release struct {
	binary harness.Binary
	chart  string
}

func releases(t *testing.T) (old, current release) {
	source := harness.CheckOut(t, firstRelease)

	return release{source.Build(t), source.Chart()}, release{refnudge, harness.InRepo("charts/refnudge")}
}

func (s *stage) render(chart string, flags ...string) string {
	version, err := discovery.NewDiscoveryClientForConfigOrDie(s.Config).ServerVersion()
	harness.Check(s.t, err)
	return harness.Output(s.t, harness.Command(nil, harness.Tool(s.t, "helm"),
		append([]string{"template", "refnudge", chart, "--namespace", s.Name, "--kube-version", version.GitVersion}, flags...)...))
}

// install applies a chart without the mutating policy, and waits until its Role and validating policy act.
func (s *stage) install(chart string) {
	s.Apply(s.render(chart, "--kube-version", "1.30.0"), harness.App("probe", "", harness.Source(s.repository.URL, "main", ".")))
	defer s.Delete(harness.AppKind, "probe")
	config, err := clientcmd.BuildConfigFromFlags("", strings.TrimPrefix(s.KubeconfigAs("refnudge"), "KUBECONFIG="))
	harness.Check(s.t, err)
	account, err := client.New(config, client.Options{})
	harness.Check(s.t, err)
	probe, label := s.Get(harness.AppKind, "probe"), client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"a":"b"}}}`))
	harness.Eventually(s.t, "the policy acts", func() bool {
		err := account.Patch(s.t.Context(), probe, label, client.DryRunAll)
		return err != nil && strings.Contains(err.Error(), "ValidatingAdmissionPolicy")
	})
}

// pod serves a release's binary with its chart's environment, and a token of the installed account.
func (s *stage) pod(r release) *harness.Replica {
	var deployment appsv1.Deployment
	rendered := s.render(r.chart, "--show-only", "templates/deployment.yaml", "--set", "shutdownDelaySeconds=1")
	harness.Check(s.t, runtime.DefaultUnstructuredConverter.FromUnstructured(harness.Parse(s.t, rendered)[0].Object, &deployment))
	var env []string
	for _, variable := range deployment.Spec.Template.Spec.Containers[0].Env {
		env = append(env, variable.Name+"="+variable.Value)
	}
	secrets := s.t.TempDir()
	harness.WriteFile(s.t, secrets, "webhook.github.secret", harness.Secret)
	return r.binary.Serve(s.t, append(env, s.KubeconfigAs("refnudge"), "REFNUDGE_GITHUB_SECRET=", "REFNUDGE_SECRETS_DIR="+secrets)...)
}
