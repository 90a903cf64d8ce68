package config_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/refnudge/refnudge/internal/config"
)

func TestABadSettingIsNamed(t *testing.T) {
	for _, setting := range []string{
		"LISTEN_ADDR=7000", "WEBHOOK_PATH=hook", "WEBHOOK_PATH=/readyz", "WEBHOOK_PATH=/{id}", "TLS_CERT_FILE=tls.crt", "TLS_SELF_SIGNED=yes",
		"SHUTDOWN_DELAY=30", "SHUTDOWN_DELAY=-1s", "WRITES_PER_SECOND=0", "LOG_LEVEL=loud", "POD_IP=pod", "SECRETS_DIR=/no/such/dir",
	} {
		t.Run(setting, func(t *testing.T) {
			name, value, _ := strings.Cut("REFNUDGE_"+setting, "=")
			t.Setenv(name, value)
			if _, err := config.Load(); err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestOnlyOurOwnVariablesCount(t *testing.T) {
	t.Setenv("REFNUDGE_PORT", "tcp://10.0.0.1:7000")
	t.Setenv("LISTEN_ADDR", "nonsense")
	t.Setenv("REFNUDGE_NAMESPACES", "argocd, team-*,")
	settings, err := config.Load()
	if err != nil || settings.ListenAddr != ":7000" || !slices.Equal(settings.Namespaces, []string{"argocd", "team-*"}) {
		t.Errorf("got %+v, %v", settings, err)
	}
}
