package scm_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/scm"
)

// fixture is one case of testdata/SENDER.yaml.
type fixture struct {
	Name, Event, Want string
	Query             queryText
	Header            map[string]string
	Payload           json.RawMessage
}

type queryText string

func (q queryText) values() url.Values {
	return (&url.URL{RawQuery: string(q)}).Query()
}

func fixtures(t testing.TB, sender string) []fixture {
	t.Helper()
	text, err := os.ReadFile("testdata/" + sender + ".yaml")
	var cases []fixture
	if err = cmp.Or(err, yaml.Unmarshal(text, &cases)); err != nil || len(cases) == 0 {
		t.Fatalf("%s has no fixtures: %v", sender, err)
	}
	return cases
}

func restore(t testing.TB, payload []byte, sender, event string) (*scm.Sender, *scm.Delivery) {
	t.Helper()
	found, delivery, err := scm.All().Restore(payload, sender, event)
	if err != nil {
		t.Fatal(err)
	}
	return found, delivery
}

// describeCommits gives each ref as NAME@BEFORE..AFTER+OTHERS, and a pull request as pr=NUMBER:ACTION@HEAD.
func describeCommits(e *event.Event) []string {
	var words []string
	for _, ref := range e.Refs {
		word := ref.String()
		if ref.Before != "" || ref.After != "" {
			word += fmt.Sprintf("@%.7s..%.7s", ref.Before, ref.After)
		}
		parts := []string{word}
		for _, commit := range ref.Commits {
			parts = append(parts, fmt.Sprintf("%.7s", commit))
		}
		words = append(words, strings.Join(parts, "+"))
	}
	if r := e.Request; r != (event.Request{}) {
		words = append(words, strings.TrimSuffix(fmt.Sprintf("pr=%d:%s@%.7s", r.Number, r.Action, r.Head), "@"))
	}
	return words
}

func filesLabel(e *event.Event) string {
	if len(e.Files) > 0 && !e.AllFiles {
		return "doubtful"
	}
	return "files"
}

// describe puts all of an event on one line.
func describe(e event.Event, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	if e.Ignored != "" {
		return "ignored " + string(e.Kind)
	}
	words := []string{string(e.Kind)}
	for _, id := range e.Repos {
		words = append(words, id.String())
	}
	if e.UnderPrefix {
		words = append(words, "under-prefix")
	}
	words = append(words, describeCommits(&e)...)
	if e.DefaultBranch != "" {
		words = append(words, "default="+e.DefaultBranch)
	}
	if len(e.Files) > 0 {
		words = append(words, filesLabel(&e)+"="+strings.Join(e.Files, ","))
	}
	if e.Kind == event.Repository {
		words = append(words, "change="+[]string{"details", "head", "existence"}[e.Change])
	}
	return strings.Join(words, " ")
}

func eachFixture(t *testing.T, check func(sender string, c fixture)) {
	t.Helper()
	for _, sender := range scm.All() {
		for _, c := range fixtures(t, sender.Name) {
			check(sender.Name, c)
		}
	}
}

func (c fixture) decode(t *testing.T, senderName string) string {
	t.Helper()
	sender, delivery := restore(t, c.Payload, senderName, c.Event)
	delivery.Query = c.Query.values()
	for name, value := range c.Header {
		delivery.Header.Set(name, value)
	}
	return describe(sender.Decode(delivery))
}

func TestEachSenderDecodesItsFixtures(t *testing.T) {
	eachFixture(t, func(sender string, c fixture) {
		t.Run(sender+"/"+c.Name, func(t *testing.T) {
			if got := c.decode(t, sender); got != c.Want {
				t.Errorf("\n got %s\nwant %s", got, c.Want)
			}
		})
	})
}

func TestGitHubsSilentCutsSpoilTheFileList(t *testing.T) {
	list := func(item string, count int) string { return strings.TrimSuffix(strings.Repeat(item+",", count), ",") }
	for _, c := range []struct {
		commits, files int
		complete       bool
	}{{2047, 1, true}, {2048, 1, false}, {1, 2999, true}, {1, 3000, false}} {
		payload := fmt.Sprintf(`{"ref":"refs/heads/main","repository":{"html_url":"https://h.example/a/b"},"commits":[%s]}`,
			list(`{"added":[`+list(`"a"`, c.files)+`]}`, c.commits))
		sender, delivery := restore(t, []byte(payload), "github", "push")
		if e, err := sender.Decode(delivery); err != nil || e.AllFiles != c.complete || len(e.Files) != c.commits*c.files {
			t.Errorf("%+v: %d files, %v", c, len(e.Files), err)
		}
	}
}

func TestALongPushKeepsItsNewestCommits(t *testing.T) {
	var newestFirst []string
	for i := 50; i > 0; i-- {
		newestFirst = append(newestFirst, fmt.Sprintf("%040x", i))
	}
	oldestFirst := slices.Clone(newestFirst)
	slices.Reverse(oldestFirst)
	for name, c := range map[string]struct {
		event  string
		listed []string
	}{"github": {"push", oldestFirst}, "gitlab": {"Push Hook", oldestFirst}, "gitea": {"push", newestFirst}} {
		payload := fmt.Sprintf(`{"ref":"main","after":%q,"commits":[{"id":"%s"}],
			"repository":{"html_url":"https://h.example/a/b"},"project":{"web_url":"https://h.example/a/b"}}`,
			newestFirst[0], strings.Join(c.listed, `"},{"id":"`))
		sender, delivery := restore(t, []byte(payload), name, c.event)
		e, err := sender.Decode(delivery)
		if err != nil || e.Refs[0].After != newestFirst[0] || !slices.Equal(e.Refs[0].Commits, newestFirst[1:1+limits.MaxCommits]) {
			t.Errorf("%s: %#v, %v", name, e.Refs, err)
		}
	}
}

func TestAnErrorNeverQuotesTheBody(t *testing.T) {
	for _, payload := range []string{`{"ref": hunter2}`, `["hunter2"]`} {
		sender, _ := restore(t, []byte(`{}`), "github", "push")
		delivery := &scm.Delivery{Header: http.Header{"X-Github-Event": {"push"}}, Body: []byte(payload)}
		if _, err := sender.Decode(delivery); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", payload, err)
		}
	}
}

func TestEverySignOfAnUnflaggedForcePushSpoilsTheFileList(t *testing.T) {
	const commits = `[{"id":"bbbbbbb","modified":["b"]},{"id":"ccccccc","modified":["c"]}]`
	for name, c := range map[string]struct {
		before, after, commits string
		total                  int
		complete               bool
	}{
		"an ordinary push":      {"aaaaaaa", "ccccccc", commits, 2, true},
		"a rewind":              {"ccccccc", "aaaaaaa", `[]`, 0, false},
		"after is not listed":   {"aaaaaaa", "ddddddd", commits, 2, false},
		"before is listed":      {"bbbbbbb", "ccccccc", commits, 2, false},
		"nothing moved":         {"ccccccc", "ccccccc", commits, 2, false},
		"the total is higher":   {"aaaaaaa", "ccccccc", commits, 3, false},
		"the total is lower":    {"aaaaaaa", "ccccccc", commits, 1, false},
		"the total is left out": {"aaaaaaa", "ccccccc", commits, 0, false},
	} {
		payload := fmt.Sprintf(`{"ref":"refs/heads/main","before":%q,"after":%q,"commits":%s,"total_commits":%d,"total_commits_count":%[4]d,
			"repository":{"html_url":"https://h.example/a/b"},"project":{"web_url":"https://h.example/a/b"}}`, c.before, c.after, c.commits, c.total)
		for sender, eventName := range map[string]string{"gitlab": "Push Hook", "gitea": "push", "forgejo": "push"} {
			if e, _ := deliver(t, sender, eventName, payload); e.AllFiles != c.complete || e.Ignored != "" {
				t.Errorf("%s, %s: got %s", sender, name, describe(e, nil))
			}
		}
	}
}

func TestNoHostsObjectIsRefusedWhicheverFieldIsMissingOrMistyped(t *testing.T) {
	keys := regexp.MustCompile(`"\w+":`)
	eachFixture(t, func(sender string, c fixture) {
		if sender == "generic" {
			return
		}
		whole := string(c.Payload)
		for _, key := range keys.FindAllString(whole, -1) {
			for _, instead := range []string{``, key + `7,`, key + `"x",`, key + `[null],`, key + `{},`} {
				found, delivery := restore(t, c.Payload, sender, c.Event)
				body := strings.ReplaceAll(whole, key, instead+`"unread":`)
				e, err := found.Decode(&scm.Delivery{Header: delivery.Header, Body: []byte(body)})
				if err != nil || (e.Ignored == "" && len(e.Repos) == 0) {
					t.Errorf("%s, %s: got %s", sender, body, describe(e, err))
				}
			}
		}
	})
}
