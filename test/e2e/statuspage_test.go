//go:build e2e

package e2e

import (
	"html"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/test/harness"
)

func chromium(t *testing.T, args ...string) string {
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--disable-crash-reporter", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--hide-scrollbars",
		"--window-size=1280,800", "--user-data-dir=" + harness.TempDir(t),
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	return harness.Output(t, tool(t, "chromium", noCluster, append(flags, args...)...))
}

// leftOpenOnAPhone measures a copy of the page in a frame, because no window is that narrow.
func leftOpenOnAPhone(t *testing.T, url string) string {
	frame := harness.WriteFile(t, harness.TempDir(t), "frame.html", `<meta charset="utf-8"><script>onload = () => {
		const page = frames[0].document, age = () => getComputedStyle(page.querySelector(".age")).visibility, fresh = age()
		const widths = [...page.querySelectorAll(".row > :nth-child(2)")].map(cell => cell.offsetWidth)
		setTimeout(() => document.body.textContent = ["overflows=" + (page.documentElement.scrollWidth > 360),
			"readable=" + (widths.length > 0 && Math.min(...widths) > 250), "age=" + [fresh, age()]].join(" "), 90000)
	}</script><iframe width="360" srcdoc="`+html.EscapeString(harness.Get(t, url).Body)+`"></iframe>`)
	return chromium(t, "--dump-dom", "--virtual-time-budget=100000", "file://"+frame)
}

func awaitPage(t *testing.T, url, text string) {
	t.Helper()
	harness.Eventually(t, url+" has "+text, func() bool { return strings.Contains(harness.Get(t, url).Body, text) })
}

// With SCREENSHOTS naming a folder, it keeps the README's pictures.
func TestEitherReplicasPageShowsWhatCameOfEveryPush(t *testing.T) {
	t.Parallel()
	n := cluster.Namespace(t, "gitops")
	n.StartArgoCD(harness.StackOptions{})
	repository := harness.ServeRepository(t, "deploy", nil)
	fleet := n.Fleet(repository, repository.URL)
	fleet.Add(3)
	n.Apply(harness.GitSet("storefront"))
	one, other := refnudge.Serve(t, n.Kubeconfig()), refnudge.Serve(t, n.Kubeconfig())
	fleet.Deploy()
	awaitPage(t, one.StatusURL, "2 replicas")
	awaitPage(t, other.StatusURL, "2 replicas")
	push := func(to *harness.Replica, d harness.Delivery, outcome string) string {
		expect(t, to.Deliver(d), http.StatusOK)
		awaitPage(t, one.StatusURL+"/?q="+repository.Head(), outcome)
		return repository.Head()
	}

	change, _ := fleet.Change(0)
	good := push(one, change, "3 healthy")
	broken := push(other, repository.Commit(harness.Files{"apps/app-00002/configmap.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: [broken"}), "1 failed")
	push(one, repository.Commit(harness.Manifest("apps", "app-00002", "1")), "3 healthy")
	change, _ = fleet.Change(1)
	push(other, change, "3 healthy")
	harness.Eventually(t, "the set's sequences have ended", func() bool { return !strings.Contains(harness.Get(t, one.StatusURL).Body, "1 asked") })
	other.Deliver(harness.Push("deploy").SignedWith("wrong"))
	other.Deliver(harness.Push("website"))
	for range 51 {
		one.Deliver(harness.GitHub("ping", "{}"))
		other.Deliver(harness.GitHub("ping", "{}"))
	}
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		chromium(t, "--screenshot="+filepath.Join(dir, "status-light.png"), one.StatusURL)
		chromium(t, "--screenshot="+filepath.Join(dir, "status-dark.png"), "--blink-settings=preferredColorScheme=0", one.StatusURL)
	}

	for range 22 {
		other.Deliver(harness.Delivery{})
	}
	other.Deliver(harness.PushTo(harness.RepoURL("odd"), "<script>a\u202eb"))
	other.Deliver(harness.GitHub("push", `{"ref":"refs/heads/x\u202ey","repository":{"html_url":"https://github.com/acme/odd"}}`))
	expectText(t, chromium(t, "--dump-dom", one.StatusURL),
		`"tag failed">failed<`, broken[:7], good[:7], "23 rejected requests", "102 ×", "22 ×", "not verified", "not heard",
		`x\u202ey`, "!\u202e", "&lt;script&gt;", "!<script", "!does not answer", "!"+harness.Secret)

	expectText(t, leftOpenOnAPhone(t, one.StatusURL), "overflows=false", "readable=true", "age=hidden,visible")

	found := harness.Get(t, one.StatusURL+"/?q="+broken[:7])
	expect(t, found, http.StatusOK, "!"+good[:7])
	link := regexp.MustCompile(`/deliveries/[^"]+`).FindString(found.Body)
	expect(t, harness.Get(t, one.StatusURL+link), http.StatusOK, "app-00002", "app-00001", "ComparisonError", broken)
	expect(t, harness.Get(t, one.StatusURL+"/deliveries/none"), http.StatusNotFound, "remembers")
	expect(t, harness.Get(t, other.MetricsURL+"/peer/status"), http.StatusUnauthorized, "!app-")

	other.Kill()
	expect(t, harness.Get(t, one.StatusURL), http.StatusOK, "does not answer", good[:7])
}

func TestThePagesCommandWorksAndAnyObjectCanBeFound(t *testing.T) {
	n := namespace(t, harness.Many(80, func(i int) string {
		return harness.App(harness.FleetApp(i), "", harness.Source(harness.RepoURL("deploy"), "main", "."))
	})...)
	replica := refnudge.Serve(t, n.Kubeconfig())
	shown := regexp.MustCompile(`<pre><code>(.*)</code>`).FindStringSubmatch(harness.Get(t, replica.StatusURL).Body)
	if shown == nil {
		t.Fatal("the empty page has no command")
	}
	harness.Output(t, harness.Command([]string{"REFNUDGE_GITHUB_SECRET=" + harness.Secret}, "sh", "-c", html.UnescapeString(shown[1])))

	sought := harness.FleetApp(72)
	expect(t, harness.Get(t, replica.StatusURL+"/status.json?q="+sought), http.StatusOK, sought)
	found := harness.Get(t, replica.StatusURL+"/?q="+sought).Body
	link := regexp.MustCompile(`/deliveries/\w+`).FindString(found)
	expectText(t, found, "/"+sought)
	expect(t, harness.Get(t, replica.StatusURL+link), http.StatusOK, sought, harness.FleetApp(79))
	expect(t, harness.Get(t, replica.StatusURL+link+"?q="+sought), http.StatusOK, "Showing 1 of 80", "!"+harness.FleetApp(79))

	rebound, err := http.NewRequest(http.MethodGet, replica.StatusURL, nil)
	harness.Check(t, err)
	rebound.Host = "evil.example.com"
	reply, err := harness.Do(harness.NewClient(false), rebound)
	harness.Check(t, err)
	expect(t, reply, http.StatusMisdirectedRequest)
}
