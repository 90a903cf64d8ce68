package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	examples  = "explain --manifests=../../examples/argocd "
	savedPush = "--payload=../../examples/github-push.json "
	deploy    = "--repo=https://github.com/acme/deploy "
	hash      = "0123456789abcdef0123456789abcdef01234567"
)

// expect runs a command line, and looks in all that it says for each text, or after "!" for its absence.
// An error is said after "error: ".
func expect(t *testing.T, input, line string, texts ...string) {
	t.Helper()
	var out strings.Builder
	cmd := rootCommand()
	cmd.SetIn(strings.NewReader(input))
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	cmd.SetArgs(strings.Split(strings.TrimSpace(line), " "))
	if err := cmd.ExecuteContext(t.Context()); err != nil {
		out.WriteString("error: " + err.Error())
	}
	said := strings.Join(strings.Fields(out.String()), " ")
	for _, text := range texts {
		if wanted, absent := strings.CutPrefix(text, "!"); strings.Contains(said, wanted) == absent {
			t.Errorf("%s: want %q in:\n%s", line, text, out.String())
		}
	}
}

func write(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "file.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestWrongInputGetsAnErrorAndNoAnswer(t *testing.T) {
	for flags, said := range map[string]string{
		deploy + "--ref=main --event=pull_request": "--event needs --payload",
		savedPush + "--event=psuh":                 "--event is psuh, but",
		savedPush + "--event=pull_request":         "--event is pull_request, but",
		savedPush + "--file=a":                     "--file does not go with --payload",
		savedPush + "--default-branch=main":        "--default-branch does not go with --payload",
		savedPush + "--context=prod":               "--context does not go with --manifests",
		savedPush + "-n absent":                    "there is no Application",
		savedPush + "--manifests=" + t.TempDir():   "there is no Application",
		savedPush + "--manifests=":                 "--manifests is empty",
		savedPush + "--app=ingress":                "--payload does not go with --app",
		"--payload=-":                              "--payload: it is empty",
		"--repo=acme/deploy --ref=main":            "--repo names no host",
		"--repo=../deploy --ref=main":              "--repo names no host",
		deploy + "--ref=":                          "--ref is empty",
		deploy + "--ref=HEAD":                      `--ref "HEAD" is no branch`,
		deploy + "--ref=" + hash:                   "--ref is a commit's hash",
		deploy + "--ref=main --file=":              `--file "" is not a path`,
		deploy + "--ref=main --file=/home/me/a":    `--file "/home/me/a" is not a path`,
		deploy + "--ref=main --file=../a":          `--file "../a" is not a path`,
		"--app=absent":                             `there is no Application or ApplicationSet "absent"`,
		"--app=other/ingress":                      "there is no Application",
	} {
		expect(t, "", examples+flags, "error: "+said, "!Would refresh")
	}
	expect(t, `{"repository":"github.com/a/b","ref":"main"}`, examples+"--payload=- --event=pull_request", "error: a generic payload names its own event")
}

func TestEveryWayToNameAHostIsTaken(t *testing.T) {
	for _, address := range []string{"git@host:acme/x", "localhost/x", "gitea:3000/acme/x", "http://gitea/acme/x", "github.com/acme/x", "oci://registry/x"} {
		expect(t, "", examples+"--ref=main --repo="+address, "Would refresh: 0")
	}
	expect(t, "", examples+"--repo=oci://ghcr.io/acme/x --ref="+hash, "Would refresh: 0", "!warning")
}

func TestFilesCountHoweverTheyAreListed(t *testing.T) {
	for _, files := range []string{"a,platform/ingress/b", "./platform/ingress/b", "a\r\nplatform/ingress/b\n", "platform/ingress/a,b", "a --file=platform/ingress/b"} {
		expect(t, "", examples+deploy+"--ref=main --file="+files, "refresh Application argocd/ingress")
	}
	expect(t, "", examples+deploy+"--ref=main --file=a,b", "skip Application argocd/ingress")
}

func TestThePayloadMayComeFromStandardInput(t *testing.T) {
	expect(t, "\ufeff"+`{"repository":"github.com/acme/deploy","ref":"main"}`, examples+"--payload -", "Would refresh: 2")
	expect(t, "", examples+savedPush+"--event=push", "Would refresh: 1")
}

func TestAppSaysWhatWouldRefreshEachObjectOfThatName(t *testing.T) {
	expect(t, "", examples+"--app=argocd/ingress", "source github.com/acme/deploy push, repository main /platform/ingress")
	expect(t, "", examples+"--app=environments", "env/dev", "env/staging")
	expect(t, "", examples+"--app=previews", "github.com/acme/storefront pull request, repository any")
	expect(t, "", examples+"--app=storefront -ojson", `"repository": "ghcr.io/acme/charts/storefront", "events": [ "artifact" ], "revision": "2.x"`)
	both := "explain --app=argocd/web --manifests=" + write(t, `
{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: web}, spec: {generators: 3}}
---
{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web, annotations: {argocd.argoproj.io/skip-reconcile: "true"}},
 spec: {source: {repoURL: "https://github.com/acme/web", targetRevision: `+hash+`}}}`)
	expect(t, "", both, "ApplicationSet web Problem:", "No delivery refreshes it", "Application web Never refreshed:", "skip-reconcile", "none: pinned")
	t.Setenv("REFNUDGE_APPLICATIONS", "false")
	expect(t, "", examples+"--app=ingress", "Never refreshed: REFNUDGE_APPLICATIONS")
}

// twoContexts writes a kubeconfig whose current context has no objects, and whose other has one.
func twoContexts(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		items := map[string]string{
			"/api/v1/namespaces": `{"metadata":{"name":"team"}}`,
			"/apis/argoproj.io/v1alpha1/namespaces/team/applications": `{"metadata":{"name":"web","namespace":"team"}}`,
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"metadata":{"resourceVersion":"1"},"items":[%s]}`, items[r.URL.Path])
	}))
	t.Cleanup(server.Close)
	return write(t, fmt.Sprintf(`{current-context: dev, clusters: [{name: c, cluster: {server: %q}}],
 contexts: [{name: dev, context: {cluster: c, namespace: empty}}, {name: prod, context: {cluster: c, namespace: team}}]}`, server.URL))
}

func TestKubeconfigAndContextChooseTheCluster(t *testing.T) {
	t.Setenv("KUBECONFIG", write(t, ""))
	chosen := " --kubeconfig=" + twoContexts(t)
	expect(t, "", "explain --app=web --context=prod"+chosen, "Application team/web")
	expect(t, "", "explain --app=team/web"+chosen, "Application team/web")
	expect(t, "", "explain --app=web"+chosen, "error: there is no Application or ApplicationSet in the namespace empty")
	expect(t, "", "explain --app=web -n team,taem"+chosen, "warning: there is no Application or ApplicationSet in the namespace taem")
	for _, command := range []string{"serve", "status", "explain --app=web"} {
		expect(t, "", command+" --context=absent"+chosen, `context "absent" does not exist`)
		expect(t, "", command+" --kubeconfig=absent", "stat absent: no such file")
	}
}

func TestAShellIsOfferedTheValuesOfFlags(t *testing.T) {
	t.Setenv("KUBECONFIG", twoContexts(t))
	t.Setenv("REFNUDGE_CONFIG_FILE", write(t, "hooks: [{name: team-a, repos: [github.com/a/*]}]"))
	for line, offered := range map[string]string{
		"send --sender=":                "github gitlab",
		"send --sender=gitlab --event=": "merge_request push tag_push :4",
		"send --wait=":                  "seen synced healthy :4",
		"status --output=":              "table json :4",
		"serve --context=":              "dev prod :4",
		"status --namespace=":           "team :4",
		"explain --hook=":               "team-a :4",
		"explain --context=prod --app=": "web :4",
		"explain --app=team/":           "team/web :4",
		"explain --payload=":            "ShellCompDirectiveDefault",
	} {
		expect(t, "", "__complete "+line, offered)
	}
}

func TestSendAsJSONFailsOnAReplyThatIsNone(t *testing.T) {
	t.Setenv("REFNUDGE_GENERIC_SECRET", "secret")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{"/ours": `{"matched":1}`, "/other": "<html>"}[r.URL.Path])
	}))
	defer server.Close()
	expect(t, "", "send -ojson --ref=main "+deploy+server.URL+"/ours", `{ "matched": 1 }`, "!200", "!error")
	expect(t, "", "send -ojson --ref=main "+deploy+server.URL+"/other", "error: the reply is not JSON")
}
