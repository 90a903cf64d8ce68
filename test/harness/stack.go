package harness

import (
	"net"
	"net/http"
	"os/exec"
	"slices"
)

// StackOptions are what may differ between two stacks.
type StackOptions struct {
	// Server adds argocd-server, and so Argo CD's webhook for Applications.
	Server bool
	// Namespaces is a glob of further namespaces to serve.
	Namespaces string
	// The flags follow the harness's own, and so override them.
	SetControllerFlags, AppControllerFlags []string
}

// Stack is all of Argo CD, deploying into the cluster that it runs on. It polls
// Git and forgets refs only after a day, so a commit gets through by a refresh or
// not at all. A set's own timer is its requeueAfterSeconds: see Directories.
type Stack struct {
	// Webhooks are the URLs of Argo CD's own.
	Webhooks  []string
	processes []*Process
}

// StartArgoCD starts a Stack. It needs ArgoCRDs, and a program run by MainOnLoopback.
func (n *Namespace) StartArgoCD(options StackOptions) *Stack {
	t := n.t
	t.Helper()
	if !onlyLoopback(t) {
		t.Fatalf("the application controller would listen on every interface: use MainOnLoopback, on Linux")
	}
	n.PrepareForArgoCD()
	s, argo, dir := &Stack{}, FindArgoCD(t), TempDir(t)
	env := []string{
		n.Kubeconfig(), "HOME=" + dir, "TMPDIR=" + dir, "ARGOCD_ASK_PASS_SOCK=" + dir + "/askpass.sock", "ARGOCD_GPG_ENABLED=false",
		"ARGOCD_FAKE_IN_CLUSTER=true",
	}
	if options.Namespaces != "" {
		env = append(env, "ARGOCD_APPLICATION_NAMESPACES="+options.Namespaces, "ARGOCD_APPLICATIONSET_CONTROLLER_NAMESPACES="+options.Namespaces,
			"ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_SCM_PROVIDERS=false")
	}
	start := func(addr string, cmd *exec.Cmd) {
		s.processes = append(s.processes, Start(t, cmd))
		AwaitListener(t, addr)
	}
	serving := func(addr string, flags ...string) []string {
		return append(flags, "--address", "127.0.0.1", "--port", Port(addr), "--metrics-address", "127.0.0.1", "--metrics-port", Port(FreeAddr(t)))
	}

	redis := FreeAddr(t)
	start(redis, exec.Command(Tool(t, "redis-server"), "--bind", "127.0.0.1", "--port", Port(redis), "--save", "", "--dir", dir))
	repoServer := FreeAddr(t)
	start(repoServer, argo.Command("argocd-repo-server", env, serving(repoServer, "--redis", redis, "--disable-tls", "--revision-cache-expiration=24h")...))
	backends := []string{"--redis", redis, "--repo-server", repoServer, "--repo-server-plaintext"}

	metrics := FreeAddr(t)
	start(metrics, argo.Command("argocd-application-controller", env,
		slices.Concat(backends, []string{"--metrics-port", Port(metrics), "--app-resync=86400"}, options.AppControllerFlags)...))
	sets, webhook := startSetController(n, argo.Command(setController, env,
		append([]string{"--argocd-repo-server", repoServer, "--repo-server-plaintext"}, options.SetControllerFlags...)...))
	s.processes, s.Webhooks = append(s.processes, sets), []string{webhook}

	if options.Server {
		server := FreeAddr(t)
		start(server, argo.Command("argocd-server", env, serving(server, append(backends, "--insecure")...)...))
		s.Webhooks = append(s.Webhooks, "http://"+server+"/api/webhook")
		Eventually(t, "argocd-server is healthy", func() bool { return Get(t, "http://"+server+"/healthz").Status == http.StatusOK })
	}
	return s
}

// Stop ends every component before clean-up would.
func (s *Stack) Stop() {
	for _, process := range slices.Backward(s.processes) {
		process.Kill()
	}
}

// Port returns the port of host:port.
func Port(addr string) string {
	_, port, _ := net.SplitHostPort(addr)
	return port
}
