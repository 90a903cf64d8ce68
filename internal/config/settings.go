// Package config reads and checks refnudge's settings.
package config

import (
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kelseyhightower/envconfig"
	"go.uber.org/zap/zapcore"
	"k8s.io/apimachinery/pkg/util/validation"
)

const prefix = "REFNUDGE"

// Settings are read from REFNUDGE_* variables. The tags also make --help.
type Settings struct {
	ListenAddr      string        `split_words:"true" default:":7000" desc:"Webhook and probes: the only port to expose"`
	MetricsAddr     string        `split_words:"true" default:":8080" desc:"/metrics and probes, always plain HTTP"`
	StatusAddr      string        `split_words:"true" default:"127.0.0.1:8081" desc:"The status page, which has no authentication"`
	PodIP           string        `split_words:"true" desc:"Where other replicas reach the metrics port, if that listens on every address; the chart sets it"`
	WebhookPath     string        `split_words:"true" default:"/api/webhook" desc:"Where deliveries are posted"`
	TLSCertFile     string        `split_words:"true" desc:"Certificate chain for HTTPS on the webhook port, reloaded when it changes"`
	TLSKeyFile      string        `split_words:"true" desc:"The certificate's private key"`
	TLSSelfSigned   bool          `split_words:"true" default:"false" desc:"HTTPS with a certificate made in memory"`
	SecretsDir      string        `split_words:"true" desc:"Directory of secret files, named like the keys of argocd-secret"`
	ConfigFile      string        `split_words:"true" desc:"YAML file of named hooks and forward targets, reloaded when it changes"`
	AllowUnsigned   List          `split_words:"true" desc:"Senders accepted unverified while they have no secret, comma-separated"`
	Namespaces      List          `desc:"Names or globs, comma-separated; the pod's or kubeconfig's namespace if unset"`
	Applications    bool          `default:"true" desc:"Refresh Applications as well as ApplicationSets"`
	HostAliases     List          `split_words:"true" desc:"Pairs of names for one Git host, such as mirror.example.com=github.com, comma-separated"`
	Journal         string        `default:"refnudge-journal" desc:"The ConfigMap, in refnudge's own namespace, that holds unfinished deliveries"`
	WritesPerSecond int           `split_words:"true" default:"200" desc:"Pace of each replica's writes to Kubernetes"`
	ShutdownDelay   time.Duration `split_words:"true" default:"0s" desc:"How long to keep serving after SIGTERM"`
	LogLevel        zapcore.Level `split_words:"true" default:"info" desc:"debug, info, warn or error; debug adds probes"`
}

// List is a comma-separated setting. Spaces and empty entries are dropped.
type List []string

// Decode implements envconfig.Decoder.
func (l *List) Decode(value string) error {
	*l = strings.Fields(strings.ReplaceAll(value, ",", " "))
	return nil
}

// Load reads the environment. Its error is one line that says what to change.
func Load() (Settings, error) {
	var s Settings
	err := envconfig.Process(prefix, &s)
	if bad, ok := errors.AsType[*envconfig.ParseError](err); ok {
		return s, fmt.Errorf("%s is %q: set it to %s", bad.KeyName, bad.Value, expected(bad.TypeName))
	}
	if err != nil {
		return s, err
	}
	return s, s.check()
}

func expected(typeName string) string {
	switch typeName {
	case "bool":
		return "true or false"
	case "time.Duration":
		return "a duration with its unit, such as 30s"
	case "zapcore.Level":
		return "debug, info, warn or error"
	default:
		return "a whole number"
	}
}

func (s Settings) check() error {
	for _, addr := range [][2]string{{"LISTEN", s.ListenAddr}, {"METRICS", s.MetricsAddr}, {"STATUS", s.StatusAddr}} {
		if _, _, err := net.SplitHostPort(addr[1]); err != nil {
			return fmt.Errorf("REFNUDGE_%s_ADDR is %q: set it to host:port or :port", addr[0], addr[1])
		}
	}
	switch {
	case !regexp.MustCompile(`^/[\w./~-]*$`).MatchString(s.WebhookPath),
		slices.Contains([]string{"/healthz", "/readyz"}, s.WebhookPath):
		return fmt.Errorf("REFNUDGE_WEBHOOK_PATH is %q: set it to a plain path of its own, such as /api/webhook", s.WebhookPath)
	case (s.TLSCertFile == "") != (s.TLSKeyFile == ""):
		return errors.New("set both REFNUDGE_TLS_CERT_FILE and REFNUDGE_TLS_KEY_FILE, or neither")
	case s.TLSSelfSigned && s.TLSCertFile != "":
		return errors.New("set REFNUDGE_TLS_SELF_SIGNED or REFNUDGE_TLS_CERT_FILE, not both")
	case len(validation.IsDNS1123Subdomain(s.Journal)) > 0:
		return fmt.Errorf("REFNUDGE_JOURNAL is %q: set it to the name of a ConfigMap, such as refnudge-journal", s.Journal)
	case s.PodIP != "" && net.ParseIP(s.PodIP) == nil:
		return fmt.Errorf("REFNUDGE_POD_IP is %q: set it to the pod's IP address", s.PodIP)
	case s.WritesPerSecond < 1:
		return fmt.Errorf("REFNUDGE_WRITES_PER_SECOND is %d: set it to 1 or more", s.WritesPerSecond)
	case s.ShutdownDelay < 0:
		return fmt.Errorf("REFNUDGE_SHUTDOWN_DELAY is %s: set it to 0s or more", s.ShutdownDelay)
	}
	if s.SecretsDir != "" {
		if info, err := os.Stat(s.SecretsDir); err != nil || !info.IsDir() {
			return fmt.Errorf("REFNUDGE_SECRETS_DIR is %q: set it to a directory that exists", s.SecretsDir)
		}
	}
	return nil
}
