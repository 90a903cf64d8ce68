package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/textfile"
)

// subject is the delivery that explain and send are about: a push described by
// flags, or a saved payload.
type subject struct {
	push                   scm.GenericPayload
	payload, sender, event string
	// saved is what --payload holds.
	saved []byte
}

func (s *subject) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.push.Repository, "repo", "", "any `URL` of the repository, or an oci:// one")
	flags.StringVar(&s.push.Ref, "ref", "", "the pushed `REF`: main, refs/heads/main or refs/tags/v1.2.0")
	flags.StringVar(&s.push.Commit, "commit", "", "the pushed commit's `SHA`, by which refnudge knows that Argo CD has seen it")
	flags.StringVar(&s.push.DefaultBranch, "default-branch", "", "the default `BRANCH`; without it any branch counts as HEAD")
	flags.StringArrayVar(&s.push.Files, "file", nil, "changed `PATHS` from the repository's root, with commas or repeated; give all or none")
	flags.StringVar(&s.payload, "payload", "", "a saved payload `FILE`, or - for standard input, in place of --repo and --ref")
	flags.StringVar(&s.sender, "sender", "", "the sender's `NAME`, such as github; worked out if left out")
	flags.StringVar(&s.event, "event", "", "the event `NAME` of --payload, such as push; worked out if left out")
	for _, name := range []string{"repo", "ref", "commit", "default-branch"} {
		complete(cmd, name, cobra.NoFileCompletions)
	}
	complete(cmd, "sender", senderNames)
	complete(cmd, "event", s.eventNames)
}

// pushFlags describe a push, so they do not go with a payload.
func pushFlags() []string { return []string{"repo", "ref", "commit", "default-branch", "file"} }

// read checks the flags, and reads the payload if there is one.
func (s *subject) read(cmd *cobra.Command) (err error) {
	if err := cmp.Or(exclude(cmd, "payload", pushFlags()...), needValues(cmd, "payload", "repo", "ref")); err != nil {
		return err
	}
	switch {
	case s.payload == "-":
		s.saved, err = readInput(cmd.Context(), cmd.InOrStdin())
	case s.payload != "":
		s.saved, err = textfile.Read(s.payload)
	case s.event != "":
		return errors.New("--event needs --payload: --repo and --ref always describe a push")
	case s.push.Repository == "" || s.push.Ref == "":
		return errors.New("give --repo and --ref, or --payload")
	default:
		s.push, err = checkPush(s.push, warnTo(cmd.ErrOrStderr()))
		return err
	}
	if err == nil && len(s.saved) == 0 {
		err = errors.New("it is empty")
	}
	if err != nil {
		return fmt.Errorf("--payload: %w", err)
	}
	return nil
}

// readInput gives up on Ctrl-C, which main catches, and which so would not end a read.
func readInput(ctx context.Context, in io.Reader) ([]byte, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = textfile.ReadAll(in)
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// delivery builds the delivery. pushSender is who a push is from, unless --sender says.
func (s *subject) delivery(pushSender string) (*scm.Sender, *scm.Delivery, error) {
	if s.payload == "" {
		return scm.All().Compose(s.push, cmp.Or(s.sender, pushSender))
	}
	sender, restored, err := scm.All().Restore(s.saved, s.sender, s.event)
	if err == nil && s.event != "" {
		err = sender.CheckEvent(restored, s.event)
	}
	return sender, restored, err
}
