package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
)

func TestABadFileIsAnErrorThatNamesTheEntry(t *testing.T) {
	for text, want := range map[string]string{
		"hook: []":                                                  `unknown key "hook"`,
		"hooks: [{name: a, repo: [h/a]}]":                           `hooks[0] "a": unknown key "repo"`,
		"hooks: [{name: a, repos: [h/a], url: x}]":                  `hooks[0] "a": unknown key "url"`,
		"hooks: [{name: a, repos: []}]":                             `hooks[0] "a": repos is empty`,
		"hooks: [{name: ../a, repos: [h/a]}]":                       `hooks[0] "../a": give it a name`,
		"hooks: [{name: a, repos: [github.com]}]":                   `hooks[0] "a": "github.com" is not a pattern`,
		"hooks: [{name: a, repos: [h/a]}, {name: a, repos: [h/b]}]": `hooks[1] "a": an earlier entry`,
		"forward: [{name: eu, url: 'ftp://h'}]":                     `forward[0] "eu": set url`,
		"forward: [{name: eu, url: 'https://u:hunter2@h'}]":         `forward[0] "eu": url has credentials`,
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestTheLastGoodFileStaysAndTheLogSaysSoOnce(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("config", "\ufeff---\r\n---\r\nforward: [{name: eu, url: 'https://h/x'}]\r\n---\r\n")
	store, err := NewStore(Settings{ConfigFile: filepath.Join(dir, "config"), SecretsDir: dir})
	if err != nil {
		t.Fatal(err)
	}
	core, logs := observer.New(zap.ErrorLevel)
	write("forward/eu", "new\r\nold\n")
	write("forward/eu.ca.crt", "PEM")
	store.reload(zap.New(core))

	write("config", "forward: [")
	for range 2 {
		if store.reload(zap.New(core)) || logs.Len() != 1 {
			t.Errorf("a bad file counts as good, or was logged %d times", logs.Len())
		}
	}
	if diff := cmp.Diff([]Target{{Name: "eu", URL: "https://h/x", Secrets: []string{"new", "old"}, CA: "PEM"}}, store.Current().Targets); diff != "" {
		t.Error(diff)
	}
}
