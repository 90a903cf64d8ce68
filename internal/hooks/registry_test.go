package hooks_test

import (
	"os"
	"path/filepath"
	"testing"

	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/hooks"
	"github.com/refnudge/refnudge/internal/repo"
	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/secrets"
)

func TestAnIdleHookHasItsNewestSecretsAtItsFirstUse(t *testing.T) {
	dir, scopes := t.TempDir(), map[string]repo.Scope{"a": teamA().Scope}
	registry := hooks.NewRegistry(scm.All(), dir, zap.NewNop())
	expectOpen := func(want bool) {
		t.Helper()
		registry.Load(scopes)
		receiver := registry.Named("a").Receiver
		for _, sender := range receiver.Senders() {
			if open := receiver.Access(sender) == scm.Signed; open != (want && sender.Name == event.Generic) {
				t.Errorf("open to %s: %v", sender.Name, open)
			}
		}
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}

	expectOpen(false)
	file := filepath.Join(secrets.HookDir(dir, "a"), "webhook.generic.secret")
	must(os.MkdirAll(filepath.Dir(file), 0o700))
	must(os.WriteFile(file, []byte("correct-horse-battery"), 0o600))
	expectOpen(true)
	must(os.Remove(file))
	expectOpen(false)
}
