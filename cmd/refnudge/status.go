package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/refnudge/refnudge/internal/config"
	"github.com/refnudge/refnudge/internal/exposure"
	"github.com/refnudge/refnudge/internal/kube"
)

const (
	exitPending  exitCode = 2
	exitDegraded exitCode = 3

	lookTimeout = 30 * time.Second
	lookEvery   = time.Second
)

type surveyor struct {
	cluster   kube.Choice
	namespace string
	output    format
	wait      bool
	timeout   time.Duration
}

func statusCommand() *cobra.Command {
	var s surveyor
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Say whether refnudge is reachable, and at what URL",
		Long: `Find what exposes refnudge's Service, and print the URL to paste into the Git host.
It exits 0 if Available, 2 if Pending, 3 if Degraded, and 1 on an error.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("timeout") && !s.wait {
				return errors.New("--timeout needs --wait")
			}
			return s.run(cmd.Context(), cmd.OutOrStdout())
		},
	}
	s.output.addTo(cmd)
	cmd.Flags().StringVarP(&s.namespace, "namespace", "n", "", "the Service's `NAMESPACE`; searched for if left out")
	cmd.Flags().BoolVar(&s.wait, "wait", false, "wait until the phase is no longer Pending")
	cmd.Flags().DurationVar(&s.timeout, "timeout", 5*time.Minute, "how long --wait waits")
	addClusterFlags(cmd, &s.cluster)
	complete(cmd, "namespace", namespacesOf(&s.cluster))
	complete(cmd, "timeout", cobra.NoFileCompletions)
	return cmd
}

func (s *surveyor) run(ctx context.Context, out io.Writer) error {
	settings, err := config.Load()
	if err != nil {
		return err
	}
	cluster, err := connect(s.cluster)
	if err != nil {
		return err
	}
	report, err := s.survey(ctx, cluster, settings.WebhookPath)
	if err != nil {
		return err
	}

	if s.output == jsonFormat {
		err = printJSON(out, report)
	} else {
		err = printReport(out, report)
	}
	switch {
	case err != nil || report.Phase == exposure.Available:
		return err
	case report.Phase == exposure.Degraded:
		return exitDegraded
	default:
		return exitPending
	}
}

func (s *surveyor) survey(ctx context.Context, cluster *kube.Cluster, webhookPath string) (exposure.Report, error) {
	giveUp := time.After(s.timeout)
	for {
		look, cancel := context.WithTimeout(ctx, lookTimeout)
		objects, err := exposure.Read(look, cluster, s.namespace)
		cancel()
		if err != nil {
			return exposure.Report{}, err
		}
		report := objects.Judge(webhookPath)
		if !s.wait || report.Phase != exposure.Pending {
			return report, nil
		}
		select {
		case <-time.After(lookEvery):
		case <-giveUp:
			return report, nil
		case <-ctx.Done():
			return report, nil
		}
	}
}

func printReport(w io.Writer, report exposure.Report) error {
	rows := [][]string{
		{"Phase:", string(report.Phase) + " (" + report.Reason + ")"},
		{"URL:", cmp.Or(report.URL, "none")},
		{"Namespace:", report.Namespace},
	}
	for _, hook := range report.Hooks {
		rows = append(rows, []string{"Hook " + hook.Name + ":", cmp.Or(hook.URL, "none")})
	}
	for _, note := range report.Notes {
		rows = append(rows, []string{"Not read:", note})
	}
	if err := printTable(w, rows); err != nil || len(report.Addresses) == 0 {
		return err
	}

	fmt.Fprintln(w)
	rows = [][]string{{"KIND", "NAME", "URL", "PHASE", "REASON"}}
	for _, address := range report.Addresses {
		rows = append(rows, []string{address.Kind, address.Name, cmp.Or(address.URL, "-"), string(address.Phase), address.Reason})
	}
	return printTable(w, rows)
}
