package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/config"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/hooks"
)

// listTimeout ends a command whose API server never answers.
const listTimeout = 2 * time.Minute

type explainer struct {
	subject    subject
	manifests  string
	hook       string
	namespaces []string
	output     format
}

type explanation struct {
	delivery.Summary
	Searched  int                 `json:"searched"`
	Decisions []delivery.Decision `json:"decisions"`
}

func explainCommand() *cobra.Command {
	var e explainer
	cmd := &cobra.Command{
		Use:   "explain (--repo URL --ref REF | --payload FILE)",
		Short: "Say what a delivery would refresh, and why not the rest",
		Long: `Say which objects a delivery would refresh, and which it nearly would, with the
reason for each. It writes nothing. It reads REFNUDGE_NAMESPACES,
REFNUDGE_HOST_ALIASES and REFNUDGE_APPLICATIONS as the server does.`,
		Example: `  refnudge explain -n argocd --repo https://github.com/acme/deploy --ref main
  refnudge explain --manifests examples/argocd --payload examples/github-push.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return e.run(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	e.subject.addTo(cmd)
	e.output.addTo(cmd)
	cmd.Flags().StringVar(&e.manifests, "manifests", "", "read objects from the YAML files in `DIR`, not from the cluster")
	cmd.Flags().StringVar(&e.hook, "hook", "", "take it as sent to the hook of this `NAME` in REFNUDGE_CONFIG_FILE")
	cmd.Flags().StringSliceVarP(&e.namespaces, "namespace", "n", nil, "`NAMES` or globs to search, in place of REFNUDGE_NAMESPACES")
	return cmd
}

func (e *explainer) run(ctx context.Context, out, warnings io.Writer) error {
	sender, request, err := e.subject.delivery(event.Generic)
	if err != nil {
		return err
	}
	decoded, err := sender.Decode(request)
	if err != nil {
		return err
	}
	if e.hook != "" {
		if err := e.admit(&decoded); err != nil {
			return err
		}
	}
	loaded, err := e.load(ctx, warnings)
	if err != nil {
		return err
	}

	d := &delivery.Delivery{Event: decoded}
	d.Result = loaded.index.Match(&d.Event, math.MaxInt)
	found := explanation{
		Summary:   d.Summarise(),
		Searched:  loaded.index.Count(argocd.ApplicationSet) + loaded.index.Count(argocd.Application),
		Decisions: d.Worded(slices.Repeat([]delivery.Step{delivery.WouldRefresh}, len(d.Targets))),
	}
	if e.output == jsonFormat {
		return printJSON(out, found)
	}
	return found.print(out, loaded.namespaces)
}

// admit holds the event to the hook's scope, as the server would.
func (e *explainer) admit(decoded *event.Event) error {
	settings, err := config.Load()
	if err != nil {
		return err
	}
	file, err := config.NewStore(settings)
	if err != nil {
		return err
	}
	scope, known := file.Current().Hooks[e.hook]
	if !known {
		return fmt.Errorf("--hook: there is no hook %q: set REFNUDGE_CONFIG_FILE to the file that has it", e.hook)
	}
	if refused := (&hooks.Hook{Name: e.hook, Scope: scope}).Admit(decoded); refused != nil {
		return fmt.Errorf("%s: %s", refused.Code, refused.Message)
	}
	return nil
}

func (e *explainer) load(ctx context.Context, warnings io.Writer) (*setup, error) {
	loaded, err := loadSetup()
	if err != nil {
		return nil, err
	}
	if len(e.namespaces) > 0 {
		if loaded.namespaces, err = argocd.ParseNamespaces(e.namespaces); err != nil {
			return nil, fmt.Errorf("--namespace: %w", err)
		}
	}
	warn := func(warning string) { fmt.Fprintln(warnings, "warning:", printable(warning)) }
	file := func(object *argocd.Object) {
		if !loaded.refreshes(object.Kind) {
			return
		}
		if err := loaded.index.Put(object); err != nil {
			warn(fmt.Sprintf("%s is malformed or too costly: %v", object.Key, err))
		}
	}
	if e.manifests != "" {
		return loaded, loaded.readManifests(e.manifests, file, warn)
	}
	cluster, err := loaded.connectToArgoCD()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	return loaded, argocd.NewClient(cluster).ListAll(ctx, loaded.namespaces, file)
}

func (e explanation) print(w io.Writer, namespaces argocd.Namespaces) error {
	heading := append([]string{strings.ReplaceAll(string(e.Event), "_", " ") + ":", e.Repository}, e.Refs...)
	fmt.Fprintln(w, printable(strings.Join(heading, " ")))
	if e.Ignored != "" {
		_, err := fmt.Fprintf(w, "Ignored: %s.\n", printable(e.Ignored))
		return err
	}

	where := ""
	if len(namespaces) > 0 {
		where = " in " + strings.Join(namespaces, ", ")
	}
	fmt.Fprintf(w, "Objects searched%s: %d. Would refresh: %d. Near misses: %d.\n", where, e.Searched, e.Matched, e.NearMisses)
	if len(e.Decisions) == 0 {
		_, err := fmt.Fprintln(w, "Nothing there depends on this repository.")
		return err
	}
	fmt.Fprintln(w)
	rows := [][]string{{"DECISION", "KIND", "NAME", "REASON"}}
	for _, decision := range e.Decisions {
		verb := "refresh"
		if decision.Result == delivery.Skipped {
			verb = "skip"
		}
		rows = append(rows, []string{verb, string(decision.Kind), decision.Path(), decision.Reason})
	}
	return printTable(w, rows)
}
