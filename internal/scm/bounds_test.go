package scm_test

import (
	"fmt"
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/secrets"
)

// flood is a payload whose @ stands for an item, repeated. A # in the item is its number.
type flood struct {
	sender, event, payload, item string
	// wantRef is the event's only ref.
	wantRef string
}

func floods() []flood {
	const (
		main, every = "refs/heads/main", "refs/*"
		hosted      = `"repository":{"html_url":"https://h.example/a/b"},"project":{"web_url":"https://h.example/a/b"}}`
		pushed      = `"ref":"refs/heads/main","total_commits":1,"total_commits_count":1,` + hosted
		cloud       = `"repository":{"full_name":"a/b"}}`
		center      = `"repository":{"slug":"b","project":{"key":"a"}}}`
		azure       = `"repository":{"remoteUrl":"https://h.example/a/b"}},"eventType":"git.push"}`
		generic     = `"repository":"https://h.example/a/b","ref":"refs/heads/main"}`
		links       = `{"changes":[{"refId":"refs/heads/main"}],"repository":{"slug":"b","project":{"key":"a"},"links":{"%s":[@{}]}}}`
	)
	all := []flood{
		{"gitlab", "System Hook", `{"changes":[@{}],"event_name":"repository_update",` + hosted, `{"ref":"b#"},`, every},
		{"bitbucket-cloud", "repo:push", `{"push":{"changes":[@{}]},` + cloud, `{},`, every},
		{"bitbucket-cloud", "repo:push", `{"push":{"changes":[{"commits":[@{}]}]},` + cloud, `{},`, every},
		{"bitbucket-cloud", "repo:push", `{"push":{"changes":[@{}]},` + cloud, `{"commits":[{},{},{},{},{},{},{},{}]},`, every},
		{"bitbucket-datacenter", "repo:refs_changed", `{"changes":[@{}],` + center, `{},`, every},
		{"bitbucket-datacenter", "repo:refs_changed", `{"commits":[@{}],"changes":[{"refId":"refs/heads/main"}],` + center, `{},`, main},
		{"bitbucket-datacenter", "repo:refs_changed", fmt.Sprintf(links, "clone"), `{"href":"https://h#.example/a/b"},`, main},
		{"bitbucket-datacenter", "repo:refs_changed", fmt.Sprintf(links, "self"), `{"href":"https://h#.example/a/b"},`, main},
		{"azure-devops", "", `{"resource":{"refUpdates":[@{}],` + azure, `{},`, every},
		{"azure-devops", "", `{"resource":{"commits":[@{}],"refUpdates":[{"name":"refs/heads/main"}],` + azure, `{},`, main},
		{"harbor", "", `{"type":"PUSH_ARTIFACT","event_data":{"resources":[@{}],"repository":{"repo_full_name":"a/b"}}}`, `{"resource_url":"h#/a"},`, every},
		{"quay", "", `{"docker_url":"h.example/a/b","updated_tags":[@"a"]}`, `"t#",`, every},
		{"distribution", "", `{"events":[@{}]}`, `{"action":"push","target":{"repository":"r#","tag":"a"}},`, every},
		{"docker-hub", "", `{"repository":{"repo_name":"a/b"},"push_data":{"tag":"@"}}`, `x`, every},
		{"generic", "", `{"files":[@"a"],` + generic, `"",`, main},
		{"generic", "", `{"files":[@"a"],` + generic, `"` + strings.Repeat("\xff", 1300) + `",`, main},
		{"generic", "", `{"files":["@"],` + generic, "\xff", main},
		{"generic", "", `{"defaultBranch":"@",` + generic, `x`, main},
		{"generic", "", `{"@":1,` + generic, "\xff", main},
		{"generic", "", `{"repository":"https://h.example/a/b","ref":"@"}`, `\n`, every},
		{"github", "push", `{@` + pushed, `"k#":0,`, main},
		{"github", "push", `{@` + pushed, `"commits":[{},{},{},{}],"commits":null,`, main},
		{"github", "push", `{"commits":[@{}],` + pushed, `0,`, main},
		{"github", "push", `{"commits":[@{}],` + pushed, `{"added":["",""]},`, main},
		{"github", "push", `{"commits":[{"modified":[@"a"]}],` + pushed, `"a",`, main},
		{"github", "push", `{"commits":[{"removed":[@"a"]}],` + pushed, `"` + strings.Repeat("x", 4000) + `",`, main},
		{"github", "push", `{"repository":{"full_name":"@"},` + pushed, `/_git`, main},
	}
	for sender, name := range map[string]string{"github": "push", "gitlab": "Push Hook", "gitea": "push"} {
		all = append(all,
			flood{sender, name, `{"commits":[@{}],` + pushed, `{},`, main},
			flood{sender, name, `{"commits":[{"added":[@"a"]}],` + pushed, `"a",`, main})
	}
	return all
}

// fill repeats the item until the payload nearly has the size.
func fill(payload, item string, size int) string {
	before, after, numbered := strings.Cut(item, "#")
	if !numbered {
		return strings.Replace(payload, "@", strings.Repeat(item, (size-len(payload))/len(item)), 1)
	}
	var items strings.Builder
	for i := 0; items.Len() < size-2*len(payload)-len(item); i++ {
		fmt.Fprint(&items, before, i, after)
	}
	return strings.Replace(payload, "@", items.String(), 1)
}

// allocated counts garbage too, so it also bounds the work of copying.
func allocated(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// deliver decodes a body that no one has looked at yet.
func deliver(t *testing.T, sender, name, body string) (e event.Event, bytes int) {
	t.Helper()
	found, restored := restore(t, []byte("{}"), sender, name)
	delivery := &scm.Delivery{Header: restored.Header, Body: []byte(body)}
	var err error
	if bytes = allocated(func() { e, err = found.Decode(delivery) }); err != nil {
		t.Fatal(err)
	}
	// The server uses a body's memory again.
	clear(delivery.Body)
	return e, bytes
}

func TestAFloodInAnyListOrStringGivesASmallEventThatSkipsNothing(t *testing.T) {
	// Ample to pass every bound. The end-to-end test sends the largest bodies.
	const size, fixedCost = 5 << 20, 12 << 20
	for i, c := range floods() {
		t.Run(fmt.Sprint(i, " ", c.sender), func(t *testing.T) {
			payload := fill(c.payload, c.item, size)
			for body, copies := range map[string]int{payload: 1, "payload=" + url.QueryEscape(payload): 4} {
				e, bytes := deliver(t, c.sender, c.event, body)
				if bytes > copies*len(body)+fixedCost {
					t.Errorf("%.60q took %d MiB", body, bytes>>20)
				}
				if e.AllFiles || len(e.Refs) != 1 || e.Refs[0].String() != c.wantRef || e.DefaultBranch != "" {
					t.Errorf("%.60q gave %.200s", body, describe(e, nil))
				}
				if len(e.Files) > limits.MaxItems || len(strings.Join(e.Files, "")) > limits.MaxItemText ||
					len(e.Repos) > limits.MaxRepos || len(fmt.Sprint(e.Repos)) > len(e.Repos)*limits.MaxName {
					t.Errorf("%.60q kept %d files and %d names", body, len(e.Files), len(e.Repos))
				}
			}
		})
	}
}

func TestRecognisingAStrangersBodyCopiesLittle(t *testing.T) {
	receiver, _ := scm.NewReceiver(scm.All(), func() secrets.Set { return nil }, nil)
	for payload, item := range map[string]string{
		`{"eventType":"@"}`: "\xff", `{"@":1}`: "\xff", `{"@"}`: "~", `{"a":{"@":!`: "~", `{@"a":1}`: `"k#":0,`, `{"a":[@{}]}`: `{},`,
		`{"a":@`: `{"` + strings.Repeat("\xff", 2600) + `":`, `{"b":@`: "[",
	} {
		delivery := &scm.Delivery{Header: http.Header{}, Body: []byte(fill(payload, item, limits.MaxBody))}
		var refused *scm.Refusal
		if bytes := allocated(func() { _, refused = receiver.Receive(delivery) }); refused == nil || bytes > 3*limits.MaxBody {
			t.Errorf("%s of %.9q took %d MiB, and gave %v", payload, item, bytes>>20, refused)
		}
	}
}

func TestALargeHonestPushKeepsItsWholeList(t *testing.T) {
	var files, commits []string
	for i := range 20_000 {
		files = append(files, fmt.Sprintf("%s%d.yaml", strings.Repeat("folder/", 20), i))
	}
	for some := range slices.Chunk(files, 10) {
		commits = append(commits, fmt.Sprintf(`{"id":"%040x","modified":["%s"]}`, len(commits)+1, strings.Join(some, `","`)))
	}
	push := `{"ref":"refs/heads/main","total_commits":2000,"total_commits_count":2000,"commits":[` + strings.Join(commits, ",") +
		`],"repository":{"html_url":"https://h.example/a/b"},"project":{"web_url":"https://h.example/a/b"}}`
	for _, c := range [][3]string{
		{"github", "push", push}, {"gitlab", "Push Hook", push}, {"gitea", "push", push},
		{"generic", "", `{"repository":"https://h.example/a/b","ref":"main","files":["` + strings.Join(files, `","`) + `"]}`},
	} {
		if e, _ := deliver(t, c[0], c[1], c[2]); !e.AllFiles || !slices.Equal(e.Files, files) {
			t.Errorf("%s kept %d files, complete: %v", c[0], len(e.Files), e.AllFiles)
		}
	}
}

func TestTooManyRefsCountAsEveryRef(t *testing.T) {
	for count, want := range map[int]int{limits.MaxRefs: limits.MaxRefs, limits.MaxRefs + 1: 1} {
		e, _ := deliver(t, "bitbucket-datacenter", "repo:refs_changed",
			`{"repository":{"slug":"b","project":{"key":"a"}},"changes":[`+strings.Repeat(`{"refId":"a"},`, count-1)+`{"refId":"b"}]}`)
		if len(e.Refs) != want || (e.Refs[0].Type == event.EveryRef) != (want == 1) {
			t.Errorf("%d refs became %d", count, len(e.Refs))
		}
	}
}
