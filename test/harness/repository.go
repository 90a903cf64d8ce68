package harness

import (
	"encoding/json"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

// Files maps paths to their new content, or to Removed.
type Files map[string]string

// Removed is the content that deletes a file.
const Removed = "\x00"

// Remote is a Git repository served over HTTP.
type Remote struct {
	URL               string
	t                 T
	name, dir         string
	latency, requests atomic.Int64
}

func serveRemote(t T, name string) *Remote {
	t.Helper()
	root := TempDir(t)
	r := &Remote{t: t, name: name, dir: filepath.Join(root, "acme", name)}
	Check(t, os.MkdirAll(r.dir, 0o755))
	backend := &cgi.Handler{Path: Tool(t, "git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		time.Sleep(time.Duration(r.latency.Load()))
		backend.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL + "/acme/" + name
	return r
}

// SetLatency delays each request from now on.
func (r *Remote) SetLatency(latency time.Duration) { r.latency.Store(int64(latency)) }

// Requests counts those so far.
func (r *Remote) Requests() int { return int(r.requests.Load()) }

func (r *Remote) git(args ...string) string {
	r.t.Helper()
	return strings.TrimSpace(Output(r.t, Git(r.dir, args...)))
}

// Repository is a Remote with one branch, main, to commit to.
type Repository struct {
	*Remote
	head atomic.Pointer[string]
}

// ServeRepository serves acme/NAME, with one commit. Neither refnudge nor Argo CD's
// webhooks tell repositories apart by port, so two in one namespace need two names.
func ServeRepository(t T, name string, files Files) *Repository {
	t.Helper()
	r := &Repository{Remote: serveRemote(t, name)}
	r.git("init", "--initial-branch=main")
	r.commit(files)
	return r
}

// Head is the newest commit.
func (r *Repository) Head() string { return *r.head.Load() }

func (r *Repository) commit(files Files) {
	r.t.Helper()
	for path, content := range files {
		if content == Removed {
			Check(r.t, os.Remove(filepath.Join(r.dir, path)))
		} else {
			WriteFile(r.t, r.dir, path, content)
		}
	}
	r.git("add", "--all")
	r.git("commit", "--quiet", "--allow-empty", "--message=Change")
	r.head.Store(new(r.git("rev-parse", "HEAD")))
}

// Commit commits, and returns the delivery that GitHub would send for the push.
func (r *Repository) Commit(files Files) Delivery {
	r.t.Helper()
	before := r.Head()
	r.commit(files)
	changed := map[string][]string{"A": {}, "M": {}, "D": {}}
	for line := range strings.Lines(r.git("diff", "--name-status", "--no-renames", before, r.Head())) {
		status, path, _ := strings.Cut(strings.TrimSpace(line), "\t")
		changed[status] = append(changed[status], path)
	}
	type object = map[string]any
	commit := object{"id": r.Head(), "distinct": true, "added": changed["A"], "modified": changed["M"], "removed": changed["D"]}
	body, err := json.Marshal(object{
		"ref": "refs/heads/main", "before": before, "after": r.Head(), "commits": []object{commit}, "head_commit": commit,
		"repository": object{"full_name": "acme/" + r.name, "html_url": r.URL, "default_branch": "main"},
	})
	Check(r.t, err)
	return GitHub("push", string(body))
}

// Mirror is a copy of a Repository that stays as it is until told to catch up.
type Mirror struct{ *Remote }

// Mirror serves a Mirror under the same path on another port.
func (r *Repository) Mirror() Mirror {
	r.t.Helper()
	m := Mirror{serveRemote(r.t, r.name)}
	m.git("clone", "--quiet", "--mirror", r.dir, ".")
	return m
}

// CatchUp fetches what the mirror lacks.
func (m Mirror) CatchUp() { m.git("fetch", "--quiet") }
