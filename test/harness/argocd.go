package harness

import (
	"cmp"
	"os"
	"os/exec"
)

const setController = "argocd-applicationset-controller"

// ArgoCD is the real argocd binary, which is every component by turns.
type ArgoCD string

// FindArgoCD returns the binary that ARGOCD_BIN names, or else the installed one.
func FindArgoCD(t T) ArgoCD {
	t.Helper()
	// One on the PATH could be of any version.
	path, err := exec.LookPath(cmp.Or(os.Getenv("ARGOCD_BIN"), InRepo(".tools/bin/argocd")))
	if err != nil {
		t.Fatalf("set ARGOCD_BIN, or run test/install-tools.sh argocd: %v", err)
	}
	return ArgoCD(path)
}

// ArgoCRDs returns the files of the CRDs that Argo CD needs.
func ArgoCRDs() []string {
	return []string{CRD("applicationset"), CRD("application"), CRD("appproject")}
}

// Command prepares a component, such as argocd-repo-server.
func (a ArgoCD) Command(component string, env []string, args ...string) *exec.Cmd {
	return Command(append(env, "ARGOCD_BINARY_NAME="+component), string(a), args...)
}

// PrepareForArgoCD creates the settings that every component reads at start, a
// project that allows everything, and the lease that keeps a standby from leading.
func (n *Namespace) PrepareForArgoCD() {
	const labels = "labels: {app.kubernetes.io/part-of: argocd}"
	n.Apply(
		// With no id, two stacks on one cluster prune what each other's Applications of one name deploy.
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, "+labels+"}, data: {installationID: "+n.Name+"}}",
		"{apiVersion: v1, kind: Secret, metadata: {name: argocd-secret, "+labels+"}, stringData: {server.secretkey: test, webhook.github.secret: "+Secret+"}}",
		`{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: default}, spec: {sourceRepos: ["*"], sourceNamespaces: ["*"],
  destinations: [{server: "*", namespace: "*"}], clusterResourceWhitelist: [{group: "*", kind: "*"}]}}`,
		`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: 58ac56fa.applicationsets.argoproj.io},
  spec: {holderIdentity: another-replica, leaseDurationSeconds: 86400}}`,
	)
}

// StartStandby starts an ApplicationSet controller that finds the leader's lease
// taken, and so serves its webhook without reconciling. Linux only.
func (a ArgoCD) StartStandby(n *Namespace) (*Process, string) {
	// Leader election reads its namespace from a pod's file, which a private mount supplies.
	const asInAPod = `mount -t tmpfs tmpfs /var/run && account=/var/run/secrets/kubernetes.io/serviceaccount &&
		mkdir -p $account && printf %s "$0" >$account/namespace && exec "$@"`
	return startSetController(n, ArgoCD(Tool(n.t, "unshare")).Command(setController, []string{n.Kubeconfig()},
		"--map-root-user", "--mount", "sh", "-c", asInAPod, n.Name, string(a), "--enable-leader-election"))
}

func startSetController(n *Namespace, cmd *exec.Cmd) (*Process, string) {
	addr := FreeAddr(n.t)
	cmd.Args = append(cmd.Args, "--webhook-addr", addr, "--metrics-addr", FreeAddr(n.t), "--probe-addr", FreeAddr(n.t))
	process := Start(n.t, cmd)
	AwaitListener(n.t, addr)
	return process, "http://" + addr + "/api/webhook"
}
