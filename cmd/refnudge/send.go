package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"
	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/config"
	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/secrets"
)

const (
	sendTimeout = 30 * time.Second
	// maxReply is far above any reply of refnudge's, but the URL may be anyone's.
	maxReply = 1 << 20
)

type poster struct {
	subject            subject
	insecure, unsigned bool
}

func sendCommand() *cobra.Command {
	var p poster
	cmd := &cobra.Command{
		Use:   "send URL (--repo URL --ref REF | --payload FILE)",
		Short: "Post a signed delivery, and print the reply",
		Long: `Post a signed delivery, and print the reply. It exits 1 unless the reply is 2xx.

The secret comes from where the server reads it: the sender's variable, such as
REFNUDGE_GITHUB_SECRET, or REFNUDGE_SECRETS_DIR. A push given by --repo and --ref
is sent as the first of generic, github, gitlab and gitea that has a secret.`,
		Example: `  REFNUDGE_GITHUB_SECRET=... refnudge send https://hook.example.com/api/webhook \
      --repo https://github.com/acme/deploy --ref main`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return p.run(cmd.Context(), args[0], cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	p.subject.addTo(cmd)
	cmd.Flags().BoolVar(&p.insecure, "insecure", false, "do not verify the server's certificate")
	cmd.Flags().BoolVar(&p.unsigned, "unsigned", false, "send even if there is no secret")
	return cmd
}

func (p *poster) run(ctx context.Context, target string, out, notes io.Writer) error {
	if parsed, err := url.Parse(target); err != nil || parsed.Host == "" || !strings.HasPrefix(parsed.Scheme, "http") {
		return fmt.Errorf("%q is not a URL such as https://hook.example.com/api/webhook", target)
	}
	delivery, err := p.signed()
	if err != nil {
		return err
	}
	response, err := p.post(ctx, target, delivery)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil {
		return err
	}

	// Standard output holds the reply alone, for jq.
	fmt.Fprintln(notes, printable(response.Status))
	if indented := new(bytes.Buffer); json.Indent(indented, reply, "", "  ") == nil {
		reply = indented.Bytes()
	}
	for line := range strings.Lines(string(bytes.TrimSpace(reply))) {
		fmt.Fprintln(out, printable(strings.TrimRight(line, "\r\n")))
	}
	if response.StatusCode/100 != 2 {
		return exitCode(1)
	}
	return nil
}

func (p *poster) signed() (*scm.Delivery, error) {
	settings, err := config.Load()
	if err != nil {
		return nil, err
	}
	senders := scm.All()
	set := secrets.NewStore(settings.SecretsDir, senders.SecretKeys(), newLogger(zap.ErrorLevel)).Current()
	sender, delivery, err := p.subject.delivery(senders.Composer(set))
	if err != nil {
		return nil, err
	}
	if !sender.Sign(delivery, set) && !p.unsigned {
		return nil, fmt.Errorf("there is no secret to sign as %s: set %s, or choose another --sender", sender.Name, sender.SecretKeys()[0].EnvVar())
	}
	return delivery, nil
}

func (p *poster) post(ctx context.Context, target string, delivery *scm.Delivery) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(delivery.Body))
	if err != nil {
		return nil, err
	}
	request.Header = delivery.Header
	request.Header.Set("User-Agent", "refnudge/"+buildVersion())
	client := &http.Client{
		Timeout: sendTimeout,
		// Following one would hand the secret to another host, or turn the POST into
		// a GET that a probe answers with 200.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:           http.ProxyFromEnvironment,
			TLSClientConfig: &tls.Config{InsecureSkipVerify: p.insecure}, //nolint:gosec // Only with --insecure.
		},
	}
	return client.Do(request)
}
