//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/refnudge/refnudge/test/harness"
)

const giteaLogin = "acme:a-test-password"

// startGitea returns the address of a Gitea with the user acme.
func startGitea(t *testing.T) string {
	dir, addr := harness.TempDir(t), harness.FreeAddr(t)
	_, port, _ := net.SplitHostPort(addr)
	config := harness.WriteFile(t, dir, "app.ini", fmt.Sprintf(`
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %s
ROOT_URL = http://%s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[webhook]
ALLOWED_HOST_LIST = loopback
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
`, port, addr))

	// Gitea refuses to run as root, and another user may not reach the checkout.
	binary, attributes := harness.Tool(t, "gitea"), &syscall.SysProcAttr{}
	if os.Geteuid() == 0 {
		harness.Output(t, exec.Command("cp", "-L", binary, dir))
		harness.Output(t, exec.Command("chown", "-R", "65534:65534", dir))
		binary, attributes.Credential = filepath.Join(dir, "gitea"), &syscall.Credential{Uid: 65534, Gid: 65534}
	}
	gitea := func(args ...string) *exec.Cmd {
		cmd := harness.Command([]string{"HOME=" + dir, "GITEA_WORK_DIR=" + dir}, binary, append([]string{"--config", config}, args...)...)
		cmd.Dir, cmd.SysProcAttr = dir, attributes
		return cmd
	}
	harness.Output(t, gitea("migrate"))
	harness.Output(t, gitea("admin", "user", "create", "--username", "acme", "--password", "a-test-password", "--email", "acme@example.com", "--must-change-password=false"))
	harness.Start(t, gitea("web"))
	harness.AwaitListener(t, addr)
	return addr
}

// postToGitea creates something, as acme.
func postToGitea(t *testing.T, addr, path, body string) {
	t.Helper()
	request := harness.Delivery{Header: map[string]string{"Content-Type": "application/json"}, Body: []byte(body)}
	reply, err := request.Post(harness.NewClient(false), "http://"+giteaLogin+"@"+addr+path)
	harness.Check(t, err)
	expect(t, reply, http.StatusCreated)
}

func giteaHook(replica *harness.Replica, contentType, events string) string {
	return fmt.Sprintf(`{"type":"gitea","active":true,"events":[%s],"config":{"url":%q,"content_type":%q,"secret":%q}}`,
		events, replica.URL+"/api/webhook", contentType, harness.Secret)
}

func TestARealGiteaDeliversPushesAndPullRequests(t *testing.T) {
	n, addr := namespace(t), startGitea(t)
	// The objects know the server by another name, as they would inside a cluster.
	const inCluster = "http://gitea.gitea.svc:3000/acme/deploy.git"
	filtered := func(name string) string {
		return harness.App(name, "annotations: {argocd.argoproj.io/manifest-generate-paths: .}", harness.Source(inCluster, "main", name))
	}
	n.Apply(
		harness.Set("branch", harness.GitGenerator(inCluster, "HEAD")), harness.Set("tags", harness.GitGenerator(inCluster, "1.x")),
		harness.Set("previews", `{pullRequest: {gitea: {api: "http://gitea.gitea.svc:3000", owner: acme, repo: deploy}}}`),
		filtered("web"), filtered("api"))
	replica := refnudge.Serve(t, n.Kubeconfig(), "REFNUDGE_GOGS_SECRET="+harness.Secret, "REFNUDGE_HOST_ALIASES=gitea.gitea.svc=127.0.0.1")

	base, work := "http://"+giteaLogin+"@"+addr, t.TempDir()
	create := func(path, body string) { postToGitea(t, addr, "/api/v1"+path, body) }
	hook := func(contentType, events string) {
		create("/repos/acme/deploy/hooks", giteaHook(replica, contentType, events))
	}
	git := func(args ...string) { harness.Output(t, harness.Git(work, args...)) }
	commit := func(file, ref string) {
		harness.WriteFile(t, work, file, ref)
		git("add", ".")
		git("commit", "-m", "Change "+file)
		git("push", "origin", "HEAD:"+ref)
	}
	create("/user/repos", `{"name":"deploy","auto_init":true,"default_branch":"main"}`)
	git("clone", base+"/acme/deploy.git", ".")
	hook("json", `"push"`)
	hook("form", `"pull_request"`)

	commit("web/values.yaml", "refs/heads/main")
	awaitRefresh(t, n, "web")
	awaitAnnotation(t, n, harness.SetKind, "branch", harness.SetRefresh, "true")
	expectRefreshed(t, n, harness.SetKind, "branch")

	git("tag", "-a", "v1.1.0", "-m", "Release")
	git("push", "origin", "v1.1.0")
	awaitAnnotation(t, n, harness.SetKind, "tags", harness.SetRefresh, "true")

	commit("api/values.yaml", "refs/heads/feature")
	create("/repos/acme/deploy/pulls", `{"title":"Feature","head":"feature","base":"main"}`)
	harness.Eventually(t, "the pull request arrives", func() bool { return n.Annotation(harness.SetKind, "previews", harness.SetRefresh) != "" })
	expectRefreshed(t, n, harness.AppKind, "web")
	expectText(t, replica.Log(), "!rejected")
}
