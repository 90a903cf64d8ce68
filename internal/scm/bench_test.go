package scm_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/internal/scm"
)

// BenchmarkOrdinaryPush decodes 8 KB, most of it unread, as GitHub sends it.
func BenchmarkOrdinaryPush(b *testing.B) {
	const (
		hash   = `"59b20b8d5c6ff8d09518454d4dd8b7b30f095ab5"`
		person = `{"name":"A Developer","email":"dev@example.com","username":"dev"}`
		commit = `{"id":` + hash + `,"tree_id":` + hash + `,"distinct":true,"message":"Raise the replicas","timestamp":"2026-01-02T03:04:05Z",` +
			`"author":` + person + `,"committer":` + person + `,"added":[],"removed":[],"modified":["apps/web/values.yaml"]}`
	)
	links := func(count int, names ...string) (fields string) {
		for i := range count {
			fields += `"` + names[i%len(names)] + `_url":"https://api.github.com/repos/acme/deploy/some/more{/id}",`
		}
		return fields
	}
	user := `{` + links(12, "avatar", "followers", "gists", "repos") + `"login":"acme","id":1,"site_admin":false}`
	body := []byte(`{"ref":"refs/heads/main","before":` + hash + `,"after":` + hash + `,"repository":{` + links(62, "forks", "keys", "teams", "hooks", "tags") +
		strings.Repeat(`"has_wiki":true,"size":12,`, 15) + `"owner":` + user + `,"full_name":"acme/deploy","html_url":"https://github.com/acme/deploy",` +
		`"clone_url":"https://github.com/acme/deploy.git","ssh_url":"git@github.com:acme/deploy.git","default_branch":"main"},` +
		`"sender":` + user + `,"forced":false,"commits":[` + commit + `],"head_commit":` + commit + `}`)
	sender, _ := scm.All().Named("github")
	header := http.Header{"X-Github-Event": {"push"}}
	b.SetBytes(int64(len(body)))
	b.ReportAllocs()
	for b.Loop() {
		if e, err := sender.Decode(&scm.Delivery{Header: header, Body: body}); err != nil || !e.AllFiles {
			b.Fatal(e, err)
		}
	}
}
