package scm_test

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/secrets"
)

const push = `{"ref":"refs/heads/main","repository":{"html_url":"https://git.example.com/acme/deploy"}}`

func mac(secret, text string) []byte {
	sum := hmac.New(sha256.New, []byte(secret))
	sum.Write([]byte(text))
	return sum.Sum(nil)
}

func hexMAC(secret, text string) string { return hex.EncodeToString(mac(secret, text)) }
func encode(text string) string         { return base64.StdEncoding.EncodeToString([]byte(text)) }

// receive returns the sender's name, or the refusal's code.
func receive(t *testing.T, set secrets.Set, unsigned []string, body, headers string) string {
	t.Helper()
	receiver, err := scm.NewReceiver(scm.All(), func() secrets.Set { return set }, unsigned)
	if err != nil {
		t.Fatal(err)
	}
	delivery := &scm.Delivery{Header: http.Header{}, Body: []byte(body)}
	for header := range strings.SplitSeq(headers, "|") {
		name, value, _ := strings.Cut(header, ": ")
		if query, ok := strings.CutPrefix(header, "?"); ok {
			delivery.Query = queryText(query).values()
			continue
		}
		delivery.Header.Set(name, value)
	}
	message, refused := receiver.Receive(delivery)
	event := message.Event
	if refused != nil {
		return string(refused.Code)
	}
	return event.Sender
}

func holding(key secrets.Key, values ...string) secrets.Set {
	return secrets.Set{key: {Values: values}}
}

func TestEachSenderIsVerifiedInItsOwnWay(t *testing.T) {
	form := "payload=" + url.QueryEscape(push)
	for _, c := range []struct {
		sender  string
		key     secrets.Key
		body    string
		headers func(secret string) string
	}{
		{"github", "webhook.github.secret", push, func(s string) string { return "X-GitHub-Event: push|X-Hub-Signature-256: sha256=" + hexMAC(s, push) }},
		{"github", "webhook.github.secret", form, func(s string) string { return "X-GitHub-Event: push|X-Hub-Signature-256: sha256=" + hexMAC(s, form) }},
		{"gogs", "webhook.gogs.secret", form, func(s string) string {
			return "X-GitHub-Event: push|X-Gogs-Event: push|X-Gogs-Signature: " + hexMAC(s, push)
		}},
		{"gitea", "webhook.gogs.secret", push, func(s string) string {
			return "X-Gogs-Event: push|X-Gitea-Event: push|X-Gitea-Signature: " + hexMAC(s, push)
		}},
		{"forgejo", "webhook.gogs.secret", push, func(s string) string {
			return "X-Gitea-Event: push|X-Forgejo-Event: push|X-Forgejo-Signature: " + hexMAC(s, push)
		}},
		{"gitlab", "webhook.gitlab.secret", "{}", func(s string) string { return "X-Gitlab-Event: Note Hook|X-Gitlab-Token: " + s }},
		{"bitbucket-cloud", "webhook.bitbucket.uuid", "{}", func(s string) string { return "X-Event-Key: issue:created|X-Hook-UUID: " + cmp.Or(s, "none") }},
		{"bitbucket-cloud", "webhook.bitbucket.secret", "{}", func(s string) string {
			return "X-Event-Key: issue:created|X-Hook-UUID: 1|X-Hub-Signature: sha256=" + hexMAC(s, "{}")
		}},
		{"bitbucket-datacenter", "webhook.bitbucketserver.secret", "{}", func(s string) string {
			return "X-Event-Key: diagnostics:ping|X-Hub-Signature: sha256=" + hexMAC(s, "{}")
		}},
		{"azure-devops", "webhook.azuredevops.password", `{"eventType":"build.complete"}`, func(s string) string { return "Authorization: Basic " + encode("anyone:"+s) }},
		{"harbor", "webhook.harbor.secret", `{"type":"PULL_ARTIFACT","event_data":{}}`, func(s string) string { return "Authorization: " + s }},
		{"generic", "webhook.generic.secret", `{"repository":"https://h.example/a/b","ref":"main"}`, func(s string) string { return "Authorization: bearer " + s }},
	} {
		t.Run(c.sender, func(t *testing.T) {
			rotating := holding(c.key, "old", "new")
			for secret, want := range map[string]string{"old": c.sender, "new": c.sender, "wrong": "not_verified", "": "not_verified"} {
				if got := receive(t, rotating, []string{c.sender}, c.body, c.headers(secret)); got != want {
					t.Errorf("with the secret %q: got %s, want %s", secret, got, want)
				}
			}
			for want, got := range map[string]string{
				"no_secret": receive(t, nil, nil, c.body, c.headers("")),
				c.sender:    receive(t, nil, []string{c.sender}, c.body, c.headers("")),
			} {
				if got != want {
					t.Errorf("with no secret: got %s, want %s", got, want)
				}
			}
			if got := receive(t, secrets.Set{c.key: {Unusable: true}}, []string{c.sender}, c.body, c.headers("$a:b")); got != "no_secret" {
				t.Errorf("with a reference for a secret: got %s", got)
			}
		})
	}
}

func TestGitLabsSigningTokenMustBeRightAndFresh(t *testing.T) {
	set := holding("webhook.gitlab.secret", "plain", "whsec_"+encode("key"))
	signed := func(key string, age time.Duration) string {
		stamp := fmt.Sprint(time.Now().Add(-age).Unix())
		return "X-Gitlab-Event: Note Hook|X-Gitlab-Token: plain|webhook-id: 1|webhook-timestamp: " + stamp +
			"|webhook-signature: v1,AAAA v1," + encode(string(mac(key, "1."+stamp+".{}")))
	}
	for headers, want := range map[string]string{
		signed("key", time.Minute): "gitlab", signed("key", time.Hour): "not_verified",
		signed("key", -time.Hour): "not_verified", signed("other", 0): "not_verified",
	} {
		if got := receive(t, set, nil, "{}", headers); got != want {
			t.Errorf("%s: got %s, want %s", headers, got, want)
		}
	}
}

func TestAzuresUserNameCountsOnceItIsSet(t *testing.T) {
	set := secrets.Set{"webhook.azuredevops.username": {Values: []string{"hooks"}}, "webhook.azuredevops.password": {Values: []string{"pw"}}}
	for credentials, want := range map[string]string{"hooks:pw": "azure-devops", "other:pw": "not_verified"} {
		if got := receive(t, set, nil, `{"eventType":"build.complete"}`, "Authorization: Basic "+encode(credentials)); got != want {
			t.Errorf("%s: got %s, want %s", credentials, got, want)
		}
	}
}

func TestBitbucketsUUIDCountsWithOrWithoutBraces(t *testing.T) {
	for stored, sent := range map[string]string{"{a-1}": "a-1", "a-1": "{a-1}"} {
		if got := receive(t, holding("webhook.bitbucket.uuid", stored), nil, "{}", "X-Event-Key: issue:created|X-Hook-UUID: "+sent); got != "bitbucket-cloud" {
			t.Errorf("%s against %s: got %s", sent, stored, got)
		}
	}
}

func TestOneSendersSecretOpensNoOther(t *testing.T) {
	headers := "X-GitHub-Event: push|X-Gitea-Event: push|X-Hub-Signature-256: sha256=" + hexMAC("s", push) + "|X-Gitea-Signature: " + hexMAC("s", push)
	if got := receive(t, holding("webhook.github.secret", "s"), []string{"github"}, push, headers); got != "no_secret" {
		t.Errorf("got %s", got)
	}
}

func TestWhatSendSignsTheServerAccepts(t *testing.T) {
	set := secrets.Set{}
	for _, key := range scm.All().SecretKeys() {
		set[key] = secrets.Secret{Values: []string{"whsec_" + encode(string(key))}}
	}
	receiver, _ := scm.NewReceiver(scm.All(), func() secrets.Set { return set }, nil)
	for _, sender := range scm.All() {
		first := fixtures(t, sender.Name)[0]
		_, delivery := restore(t, first.Payload, sender.Name, first.Event)
		delivery.Query = first.Query.values()
		sender.Sign(delivery, set)
		message, refused := receiver.Receive(delivery)
		if event := message.Event; refused != nil || event.Sender != sender.Name || !event.Verified {
			t.Errorf("%s: %+v, %+v", sender.Name, event, refused)
		}
	}
}

func TestAComposedPushDecodesToWhatWasAskedFor(t *testing.T) {
	const repository = "https://h.example/a/b"
	for want, asked := range map[string]scm.GenericPayload{
		"refs/heads/dev default=main files=f": {Repository: repository, Ref: "refs/heads/dev", DefaultBranch: "main", Files: []string{"f"}},
		"refs/heads/dev@..abcdef1 files=f":    {Repository: repository, Ref: "refs/heads/dev", Commit: "ABCDEF1", Files: []string{"f"}},
		"refs/tags/v1@..abcdef1":              {Repository: repository, Ref: "refs/tags/v1", Commit: "abcdef1"},
	} {
		for _, name := range []string{"generic", "github", "gitlab", "gitea", "forgejo", "gogs"} {
			sender, delivery, err := scm.All().Compose(asked, name)
			if err != nil {
				t.Fatal(err)
			}
			want := want
			if name == "gogs" {
				want = strings.Replace(want, "files=", "doubtful=", 1)
			}
			if got := describe(sender.Decode(delivery)); got != "push h.example/a/b "+want {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	}
}

func TestNoPushIsComposedWithACommitThatIsNoHash(t *testing.T) {
	asked := scm.GenericPayload{Repository: "https://h.example/a/b", Ref: "main", Commit: "HEAD"}
	if _, _, err := scm.All().Compose(asked, "github"); err == nil || !strings.Contains(err.Error(), "must be a hash") {
		t.Errorf("got %v", err)
	}
}
