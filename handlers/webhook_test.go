package handlers_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/refnudge/refnudge/handlers"
	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/dispatch"
	"github.com/refnudge/refnudge/internal/history"
	"github.com/refnudge/refnudge/internal/intake"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/match"
	"github.com/refnudge/refnudge/internal/metrics"
	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/secrets"
)

// receiver is the webhook with no cluster, before two Applications of acme/deploy.
type receiver struct {
	*handlers.Webhook
	logs     *observer.ObservedLogs
	unsynced string
}

func newReceiver(t *testing.T) *receiver {
	core, logs := observer.New(zap.InfoLevel)
	r, index, recent := &receiver{logs: logs}, match.NewIndex(nil), history.New(history.Options{})
	for name, revision := range map[string]string{"web": "main", "staging": "dev"} {
		_ = index.Put(argocd.Decode(argocd.Application, fmt.Appendf(nil,
			`{"metadata":{"name":%q},"spec":{"source":{"repoURL":"https://github.com/acme/deploy","targetRevision":%q}}}`, name, revision)))
	}
	verifier, err := scm.NewReceiver(scm.All(), func() secrets.Set {
		return secrets.Set{"webhook.generic.secret": {Values: []string{"right"}}, "webhook.gitlab.secret": {Values: []string{"right"}}}
	}, []string{"github"})
	if err != nil {
		t.Fatal(err)
	}
	r.Webhook = handlers.NewWebhook(handlers.Parts{
		Receiver: verifier, Index: index, Dispatcher: &dispatch.Dispatcher{Index: index, Begun: recent.Begin}, History: recent,
		Rejections: &history.Rejections{}, Unsynced: func() string { return r.unsynced }, Metrics: metrics.New("test"), Log: zap.New(core),
	})
	return r
}

// post takes headers as "Name: value", and returns the status, the reply and the last log line.
func (r *receiver) post(body string, headers ...string) string {
	request, reply := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)), httptest.NewRecorder()
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	r.ServeHTTP(reply, request.WithContext(intake.WithCaller(request.Context(), intake.NewRoom(limits.WebhookRoom).Enter(func() {}))))
	return fmt.Sprint(reply.Code, " ", reply.Body, " LOG ", r.logs.All()[r.logs.Len()-1].ContextMap())
}

// expectIn looks for each text, or for its absence if it starts with "!".
func expectIn(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if wanted, absent := strings.CutPrefix(text, "!"); strings.Contains(got, wanted) == absent {
			t.Errorf("expected %q in %s", text, got)
		}
	}
}

const (
	bearer      = "Authorization: Bearer right"
	genericPush = `{"repository":"https://github.com/acme/deploy","ref":"main","commit":"abcdef012345"}`
	gitHubPush  = `{"ref":"refs/heads/main","repository":{"html_url":"https://github.com/acme/deploy"}}`
)

func TestEachRequestGetsItsReplyAndItsLogLine(t *testing.T) {
	for name, c := range map[string]struct {
		body          string
		headers, want []string
	}{
		"a match":  {genericPush, []string{bearer}, []string{`200 {"outcome":"dry_run"`, `"commit":"abcdef012345"`, `"name":"web"`, "commit:abcdef012345", "misses:[Application staging: same repository"}},
		"no match": {strings.Replace(genericPush, "deploy", "other", 1), []string{bearer}, []string{`200 {"outcome":"no_match"`}},
		"a pull request": {`{"action":"opened","number":7,"pull_request":{"number":7},"repository":{"html_url":"https://github.com/acme/deploy"}}`,
			[]string{"X-GitHub-Event: pull_request"}, []string{"200 ", "pullRequest:7"}},
		"unsigned":              {gitHubPush, []string{"X-GitHub-Event: push"}, []string{"200 ", `"matched":1`, `!"name"`}},
		"a test button's":       {`{}`, []string{"X-Gitlab-Event: Push Hook", "X-Gitlab-Token: right"}, []string{`200 {"outcome":"ignored"`}},
		"a CI job's mistake":    {`{"repository":"https://github.com/acme/deploy"}`, []string{bearer}, []string{`400 {"code":"malformed"`}},
		"nobody's":              {`{}`, nil, []string{`400 {"code":"unknown_sender"`}},
		"a closed sender's":     {gitHubPush, []string{"X-Gitea-Event: push"}, []string{`401 {"code":"no_secret"`}},
		"an unsigned poll":      {`{"refnudge":{"since":1}}`, []string{scm.MessageHeader + ": github"}, []string{`401 {"code":"no_secret"`}},
		"a replay as a poll":    {genericPush, []string{bearer, scm.MessageHeader + ": generic"}, []string{`400 {"code":"malformed"`}},
		"one that is too large": {strings.Repeat(" ", limits.MaxBody+1), []string{bearer}, []string{`413 {"code":"too_large"`}},
		"a wrong secret": {genericPush, []string{"Authorization: Bearer hunter2", "X-Request-Id: r-1", "X-Forwarded-For: 192.0.2.7"},
			[]string{`401 {"code":"not_verified"`, "unverified:map[delivery:r-1 forwardedFor:192.0.2.7]", "!hunter2", "!web:"}},
	} {
		t.Run(name, func(t *testing.T) { expectIn(t, newReceiver(t).post(c.body, c.headers...), c.want...) })
	}
}

func TestUntilTheClusterIsReadOnlyAPingIsAnswered(t *testing.T) {
	r := newReceiver(t)
	r.unsynced = "syncing"
	expectIn(t, r.post(genericPush, bearer), `503 {"code":"not_synced"`)
	expectIn(t, r.post("{}", "X-GitHub-Event: ping"), "200 ")
}
