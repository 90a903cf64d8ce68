package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/config"
	"github.com/refnudge/refnudge/internal/delivery"
	"github.com/refnudge/refnudge/internal/event"
	"github.com/refnudge/refnudge/internal/hooks"
	"github.com/refnudge/refnudge/internal/kube"
	"github.com/refnudge/refnudge/internal/repo"
)

type explainer struct {
	subject    subject
	app        string
	cluster    kube.Choice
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
		Use:   "explain (--repo URL --ref REF | --payload FILE | --app NAME)",
		Short: "Say what a delivery would refresh, or what would refresh an object",
		Long: `Say which objects a delivery would refresh, and which it nearly would, with the
reason for each. With --app, say what would refresh one object.

It writes nothing. It reads REFNUDGE_NAMESPACES, REFNUDGE_HOST_ALIASES and
REFNUDGE_APPLICATIONS as the server does.`,
		Example: `  refnudge explain -n argocd --repo https://github.com/acme/deploy --ref main
  refnudge explain --manifests examples/argocd --payload examples/github-push.json
  refnudge explain --context prod --app argocd/ingress`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmp.Or(checkManifests(cmd), needValues(cmd, "app", "hook"),
				exclude(cmd, "app", slices.Concat(pushFlags(), []string{"payload", "sender", "event", "hook"})...)); err != nil {
				return err
			}
			if e.app != "" {
				return e.describe(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
			}
			if err := e.subject.read(cmd); err != nil {
				return err
			}
			return e.run(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	e.subject.addTo(cmd)
	e.output.addTo(cmd)
	cmd.Flags().StringVar(&e.manifests, "manifests", "", "read objects from the YAML files in `DIR`, not from the cluster")
	cmd.Flags().StringVar(&e.hook, "hook", "", "take it as sent to the hook of this `NAME` in REFNUDGE_CONFIG_FILE")
	cmd.Flags().StringSliceVarP(&e.namespaces, "namespace", "n", nil, "`NAMES` or globs to search, in place of REFNUDGE_NAMESPACES")
	cmd.Flags().StringVar(&e.app, "app", "", "say what would refresh the Application or ApplicationSet of this `[NAMESPACE/]NAME`")
	addClusterFlags(cmd, &e.cluster)
	complete(cmd, "app", e.objectNames)
	complete(cmd, "hook", hookNames)
	complete(cmd, "namespace", namespacesOf(&e.cluster))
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
	loaded, err := e.index(ctx, warnTo(warnings))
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

// configuredHooks are the scopes of the named hooks in REFNUDGE_CONFIG_FILE.
func configuredHooks() (map[string]repo.Scope, error) {
	settings, err := config.Load()
	if err != nil {
		return nil, err
	}
	file, err := config.NewStore(settings)
	if err != nil {
		return nil, err
	}
	return file.Current().Hooks, nil
}

// admit holds the event to the hook's scope, as the server would.
func (e *explainer) admit(decoded *event.Event) error {
	scopes, err := configuredHooks()
	if err != nil {
		return err
	}
	scope, known := scopes[e.hook]
	if !known {
		return fmt.Errorf("--hook: there is no hook %q: set REFNUDGE_CONFIG_FILE to the file that has it", e.hook)
	}
	if refused := (&hooks.Hook{Name: e.hook, Scope: scope}).Admit(decoded); refused != nil {
		return fmt.Errorf("%s: %s", refused.Code, refused.Message)
	}
	return nil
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
