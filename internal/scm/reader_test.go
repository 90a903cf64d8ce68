package scm_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestRecognitionAndDecodingAgreeOnRepeatedAndMiscasedKeys(t *testing.T) {
	const want = "push h.example/a/right main"
	for _, fields := range []string{
		`"repository":"https://h.example/a/wrong","repository":"https://h.example/a/right"`,
		`"repository":"https://h.example/a/wrong","r\u0065pository":"https://h.example/a/right"`,
		`"repository":{},"repository":"https://h.example/a/right"`,
		`"repository":"https://h.example/a/right","repository":null`,
		`"repository":"https://h.example/a/right","Repository":"https://h.example/a/wrong","REF":"wrong"`,
	} {
		sender, delivery := restore(t, []byte(`{"ref":"main",`+fields+`}`), "", "")
		if got := describe(sender.Decode(delivery)); got != want {
			t.Errorf("%s: got %s", fields, got)
		}
	}
}

func TestACommitMessageMayHoldAnyText(t *testing.T) {
	for _, text := range []string{"\xff\xc3", `\ud83d`, `\ude00\ud83d x`, `\u0000`, strings.Repeat(`\"\\`, 20_000)} {
		e, _ := deliver(t, "github", "push", `{"commits":[{"message":"`+text+`","added":["a\u00e9","b\ud83dc`+"\xffd"+`"]}],`+push[1:])
		if got := describe(e, nil); got != "push git.example.com/acme/deploy refs/heads/main files=aé,b\ufffdc\ufffdd" {
			t.Errorf("%.20q: got %s", text, got)
		}
	}
}

func TestAMistypedFieldNeverLeavesAListLookingComplete(t *testing.T) {
	for _, fields := range []string{
		`"commits":[{"added":["a"],"removed":"b"}]`, `"commits":[{"added":["a",7]}]`, `"commits":[{"added":["a",null]}]`,
		`"commits":[{"added":["a"]},7]`, `"commits":[{"added":["a"]},null]`, `"commits":[{"added":["a"],"added":["b"]}]`,
		`"commits":[{"added":["a"]}],"commits":[{"added":["b"]}]`, `"commits":[{"added":["a"]}],"before":0`,
		`"commits":[{"added":["a"]}],"forced":1,"total_commits":"9"`, `"commits":[{"added":["a"]}],"created":[],"total_commits":1e99`,
	} {
		for _, sender := range []string{"github", "gitea"} {
			if e, _ := deliver(t, sender, "push", `{"total_commits":1,`+fields+`,`+push[1:]); e.AllFiles || len(e.Files) == 0 {
				t.Errorf("%s, %s: got %s", sender, fields, describe(e, nil))
			}
		}
	}
}

// The fields are those that the library's types would refuse, or find mistyped.
func TestNoUnreadFieldChangesAnEvent(t *testing.T) {
	for _, value := range []string{`""`, `"yesterday"`, `1e999`, `[[{}]]`, `{"a":1,"a":2}`, `false`, "\"\xff\""} {
		var unread strings.Builder
		for name := range strings.FieldsSeq("timestamp created_at updated_at pushed_at date createdDate created_on author sender actor size") {
			fmt.Fprintf(&unread, "%q:%s,", name, value)
		}
		eachFixture(t, func(sender string, c fixture) {
			c.Payload = json.RawMessage(strings.ReplaceAll(string(c.Payload), `{"`, `{`+unread.String()+`"`))
			if got := c.decode(t, sender); got != c.Want {
				t.Errorf("%s, %s, with %s: got %s", sender, c.Name, value, got)
			}
		})
	}
}
