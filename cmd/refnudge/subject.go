package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/refnudge/refnudge/internal/repo"
	"github.com/refnudge/refnudge/internal/scm"
	"github.com/refnudge/refnudge/internal/textfile"
)

// subject is the delivery that explain and send are about: a push described by
// flags, or a saved payload.
type subject struct {
	push                   scm.GenericPayload
	payload, sender, event string
}

func (s *subject) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.push.Repository, "repo", "", "any `URL` of the repository, or an oci:// one")
	flags.StringVar(&s.push.Ref, "ref", "", "the pushed `REF`: main, refs/heads/main or refs/tags/v1.2.0")
	flags.StringVar(&s.push.Commit, "commit", "", "the pushed commit's `SHA`, by which refnudge knows that Argo CD has seen it")
	flags.StringVar(&s.push.DefaultBranch, "default-branch", "", "the default `BRANCH`; without it any branch counts as HEAD")
	flags.StringArrayVar(&s.push.Files, "file", nil, "a changed `PATH`; repeat it for every one, or leave it out")
	flags.StringVar(&s.payload, "payload", "", "a saved payload `FILE`, in place of --repo and --ref")
	flags.StringVar(&s.sender, "sender", "", "the sender's `NAME`, such as github; worked out if left out")
	flags.StringVar(&s.event, "event", "", "the payload's event `NAME`, such as push; worked out if left out")
	cmd.MarkFlagsMutuallyExclusive("payload", "repo")
	cmd.MarkFlagsMutuallyExclusive("payload", "ref")
	cmd.MarkFlagsMutuallyExclusive("payload", "commit")
}

// delivery builds the delivery. pushSender is who a push is from, unless --sender says.
func (s *subject) delivery(pushSender string) (*scm.Sender, *scm.Delivery, error) {
	if s.payload != "" {
		payload, err := textfile.Read(s.payload)
		if err != nil {
			return nil, nil, fmt.Errorf("--payload: %w", err)
		}
		return scm.All().Restore(payload, s.sender, s.event)
	}
	if s.push.Repository == "" || s.push.Ref == "" {
		return nil, nil, errors.New("give --repo and --ref, or --payload")
	}
	if _, ok := repo.Parse(s.push.Repository); !ok {
		return nil, nil, errors.New("--repo is not a repository's URL, such as https://github.com/acme/deploy")
	}
	if s.sender != "" {
		pushSender = s.sender
	}
	return scm.All().Compose(s.push, pushSender)
}
