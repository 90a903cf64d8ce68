package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

const (
	taken   = `200 {"outcome":"refreshed","message":"refreshed","received":"2026-01-02T03:04:05.123456789Z"}`
	arrived = `200 {"objects":[{"kind":"Application","name":"web","outcome":"healthy","deployed":true}]}`
)

// sendTo runs send --wait against answers given as "STATUS BODY". The last one repeats.
func sendTo(t *testing.T, answers []string, flags ...string) (code int, said string) {
	t.Helper()
	var asked atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		text, body, _ := strings.Cut(answers[min(int(asked.Add(1)), len(answers))-1], " ")
		status, _ := strconv.Atoi(text)
		if status == 0 {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	defer server.Close()

	var out strings.Builder
	cmd := rootCommand()
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	cmd.SetArgs(append([]string{"send", server.URL, "--repo=https://github.com/acme/deploy", "--ref=main", "--commit=abcdef0", "--wait", "--timeout=30s"}, flags...))
	err := cmd.ExecuteContext(t.Context())
	if exit, ok := errors.AsType[exitCode](err); ok || err == nil {
		return int(exit), out.String()
	}
	return 1, out.String() + err.Error()
}

func TestWaitRetriesOnlyWhatARestartExplains(t *testing.T) {
	t.Setenv("REFNUDGE_GENERIC_SECRET", "secret")
	for name, c := range map[string]struct {
		answers, flags []string
		code           int
		said           string
	}{
		"a restart":       {answers: []string{"0", taken, "502 <html>", arrived}, said: "trying again: 502"},
		"an old replica":  {answers: []string{taken, `400 {"code":"malformed"}`, arrived}, said: "1 reached"},
		"never answered":  {answers: []string{"503"}, flags: []string{"--timeout=200ms", "-ojson"}, code: 2, said: `"objects": []`},
		"a wrong secret":  {answers: []string{taken, `401 {"code":"not_verified"}`}, code: 1, said: "not_verified"},
		"out of scope":    {answers: []string{"403"}, code: 1, said: "403"},
		"a wrong path":    {answers: []string{"404"}, code: 1, said: "404"},
		"another program": {answers: []string{"200 <html>"}, code: 1, said: "check the URL"},
		"an old server":   {answers: []string{`200 {"outcome":"refreshed"}`}, code: 1, said: "too old"},
		"ignored":         {answers: []string{`200 {"outcome":"ignored","message":"a ping"}`}, code: 1, said: "a ping"},
		"no commit":       {answers: []string{taken}, flags: []string{"--commit="}, code: 1, said: "give --commit"},
		"no such level":   {answers: []string{taken}, flags: []string{"--wait=done"}, code: 1, said: "use seen"},
	} {
		if code, said := sendTo(t, c.answers, c.flags...); code != c.code || !strings.Contains(said, c.said) {
			t.Errorf("%s: got %d, want %d and %q in:\n%s", name, code, c.code, c.said, said)
		}
	}
}

func TestAThousandFailuresStayShortAndStayText(t *testing.T) {
	t.Setenv("REFNUDGE_GENERIC_SECRET", "secret")
	var objects []string
	for i := range 1000 {
		objects = append(objects, fmt.Sprintf(`{"kind":"Application","name":"app-%d","outcome":"failed","detail":"\u001b[2J\n\u202e%s"}`, i, strings.Repeat("x", 2000)))
	}
	code, said := sendTo(t, []string{taken, `200 {"objects":[` + strings.Join(objects, ",") + "]}"})
	if code != 3 || strings.Count(said, "\n") > 70 || strings.ContainsAny(said, "\x1b\u202e") || !strings.Contains(said, "950 more are not shown") {
		t.Errorf("got %d:\n%.3000s", code, said)
	}
}
