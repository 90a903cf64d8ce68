package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"
	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/refnudge/refnudge/internal/config"
	"github.com/refnudge/refnudge/internal/limits"
	"github.com/refnudge/refnudge/internal/progress"
	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/secrets"
)

type poster struct {
	subject            subject
	insecure, unsigned bool
	level              progress.Level
	timeout            time.Duration
	output             format
}

func sendCommand() *cobra.Command {
	var p poster
	cmd := &cobra.Command{
		Use:   "send URL (--repo URL --ref REF | --payload FILE)",
		Short: "Post a signed delivery, and print the reply or wait for the commit",
		Long: `Post a signed delivery, and print the reply. It exits 1 unless the reply is 2xx.

With --wait it follows the commit through Argo CD, and lists the objects concerned.
It exits 0 once they have reached the level, 2 on time-out, 3 when Argo CD reports a
failure, and 1 on any other error.

The secret comes from where the server reads it: the sender's variable, such as
REFNUDGE_GITHUB_SECRET, or REFNUDGE_SECRETS_DIR. A push given by --repo and --ref
is sent as the first of generic, github, gitlab and gitea that has a secret. For a
named hook's URL, hooks/NAME in REFNUDGE_SECRETS_DIR is used if it exists.`,
		Example: `  REFNUDGE_GITHUB_SECRET=... refnudge send https://hook.example.com/api/webhook \
      --repo https://github.com/acme/deploy --ref main --commit "$SHA" --wait=healthy`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("timeout") && (p.level == "" || p.timeout <= 0) {
				return errors.New("--timeout needs --wait, and a duration above zero")
			}
			if err := p.subject.read(cmd); err != nil {
				return err
			}
			return p.run(cmd.Context(), args[0], cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	p.subject.addTo(cmd)
	p.output.addTo(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&p.insecure, "insecure", false, "do not verify the server's certificate")
	flags.BoolVar(&p.unsigned, "unsigned", false, "send even if there is no secret")
	flags.VarPF(&p.level, "wait", "", "wait until the commit is seen, synced or healthy").NoOptDefVal = string(progress.Synced)
	flags.DurationVar(&p.timeout, "timeout", 10*time.Minute, "how long to wait")
	// A poll names objects, so the server answers none that is unsigned.
	cmd.MarkFlagsMutuallyExclusive("wait", "unsigned")
	complete(cmd, "wait", oneOf(string(progress.Seen), string(progress.Synced), string(progress.Healthy)))
	complete(cmd, "timeout", cobra.NoFileCompletions)
	return cmd
}

func (p *poster) run(ctx context.Context, target string, out, notes io.Writer) error {
	hook, err := newEndpoint(target, p.insecure)
	if err != nil {
		return err
	}
	settings, err := config.Load()
	if err != nil {
		return err
	}
	senders := scm.All()
	set := secretsFor(hook, settings, senders.SecretKeys())
	sender, delivery, err := p.subject.delivery(senders.Composer(set))
	if err != nil {
		return err
	}
	if !sender.Sign(delivery, set) && !p.unsigned {
		return fmt.Errorf("there is no secret to sign as %s: set %s, or choose another --sender", sender.Name, sender.SecretKeys()[0].EnvVar())
	}
	if p.level == "" {
		return p.sendOnce(ctx, hook, delivery, out, notes)
	}
	return p.sendAndWait(ctx, &waiter{hook, sender, set, progress.NewTally(p.level), &narrator{notes: notes, started: time.Now()}}, delivery, out)
}

// secretsFor prefers those of the named hook that the URL ends in, if they are at hand.
func secretsFor(hook endpoint, settings config.Settings, keys []secrets.Key) secrets.Set {
	log := newLogger(zap.ErrorLevel)
	// newEndpoint has parsed it before.
	address, _ := url.Parse(hook.url)
	if name := path.Base(address.Path); config.IsName(name) && path.Clean(address.Path) != path.Clean(settings.WebhookPath) {
		if _, err := os.Stat(secrets.HookDir(settings.SecretsDir, name)); err == nil {
			return secrets.NewHookStore(settings.SecretsDir, name, keys, log).Current()
		}
	}
	return secrets.NewStore(settings.SecretsDir, keys, log).Current()
}

func (p *poster) sendOnce(ctx context.Context, hook endpoint, delivery *scm.Delivery, out, notes io.Writer) error {
	reply, err := hook.post(ctx, delivery)
	if err != nil {
		return err
	}
	// Standard output holds the reply alone, for jq.
	refused := reply.code/100 != 2
	if refused || p.output != jsonFormat {
		fmt.Fprintln(notes, printable(reply.status))
	}
	if indented := new(bytes.Buffer); json.Indent(indented, reply.body, "", "  ") == nil {
		reply.body = indented.Bytes()
	} else if p.output == jsonFormat {
		return fmt.Errorf("the reply is not JSON, so it is not refnudge's: %s", limits.Clip(string(reply.body)))
	}
	for line := range strings.Lines(string(bytes.TrimSpace(reply.body))) {
		fmt.Fprintln(out, printable(strings.TrimRight(line, "\r\n")))
	}
	if refused {
		return exitCode(1)
	}
	return nil
}

func (p *poster) sendAndWait(ctx context.Context, w *waiter, delivery *scm.Delivery, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	var exit error
	result := string(progress.Reached)
	switch err := w.wait(ctx, delivery); {
	case errors.Is(err, context.DeadlineExceeded):
		result, exit = "timed_out", exitTimedOut
	case err != nil:
		return err
	case w.tally.Standing() == progress.Failed:
		result, exit = string(progress.Failed), exitFailed
	}
	w.narrator.say(fmt.Sprintf("--wait=%s %s: %s", p.level, result, countsOf(w.tally)))
	if err := (ending{result, p.level, append([]progress.Row{}, w.tally.Rows()...)}).print(out, p.output); err != nil {
		return err
	}
	return exit
}
