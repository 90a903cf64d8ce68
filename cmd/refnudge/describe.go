package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/match"
)

// describe answers --app, for every object of that name.
func (e *explainer) describe(ctx context.Context, out, warnings io.Writer) error {
	loaded, err := e.setupFor(e.app)
	if err != nil {
		return err
	}
	named := map[argocd.Key]match.Description{}
	err = e.search(ctx, loaded, warnTo(warnings), func(object *argocd.Object) {
		// A manifest without a namespace may be meant for any.
		if e.app != object.Name && e.app != object.Path() && (object.Namespace != "" || !strings.HasSuffix(e.app, "/"+object.Name)) {
			return
		}
		description := match.Describe(object)
		if !loaded.refreshes(object.Kind) {
			description.Skipped = "REFNUDGE_APPLICATIONS is false"
		}
		named[object.Key] = description
	})
	if err != nil {
		return err
	}
	if len(named) == 0 {
		return fmt.Errorf("there is no Application or ApplicationSet %q in %s", e.app, e.place(loaded))
	}

	found := slices.SortedFunc(maps.Values(named), func(a, b match.Description) int { return a.Compare(b.Key) })
	if e.output == jsonFormat {
		return printJSON(out, map[string][]match.Description{"objects": found})
	}
	for i, description := range found {
		if i > 0 {
			fmt.Fprintln(out)
		}
		if err := printDescription(out, description); err != nil {
			return err
		}
	}
	return nil
}

// setupFor searches the namespace of NAMESPACE/NAME, unless others are configured.
func (e *explainer) setupFor(name string) (*setup, error) {
	loaded, err := e.setup()
	if namespace, _, qualified := strings.Cut(name, "/"); err == nil && qualified && len(loaded.namespaces) == 0 {
		if loaded.namespaces, err = argocd.ParseNamespaces([]string{namespace}); err != nil {
			return nil, fmt.Errorf("--app: %w", err)
		}
	}
	return loaded, err
}

func printDescription(w io.Writer, d match.Description) error {
	fmt.Fprintln(w, printable(d.String()))
	if d.Skipped != "" {
		fmt.Fprintf(w, "Never refreshed: %s.\n", d.Skipped)
	}
	for problem := range strings.Lines(d.Problem) {
		fmt.Fprintln(w, "Problem:", printable(strings.TrimSpace(problem)))
	}
	if len(d.Triggers) == 0 {
		_, err := fmt.Fprintln(w, "No delivery refreshes it: no source or generator names a repository.")
		return err
	}
	fmt.Fprintln(w)
	rows := [][]string{{"FROM", "REPOSITORY", "EVENTS", "REVISION", "PATHS"}}
	for _, t := range d.Triggers {
		var events []string
		for _, kind := range t.Events {
			events = append(events, strings.ReplaceAll(string(kind), "_", " "))
		}
		if t.NarrowedTo != "" {
			t.Repository += " within " + t.NarrowedTo
		}
		if t.TagPrefix != "" {
			t.Revision += " after the prefix " + t.TagPrefix
		}
		rows = append(rows, []string{
			t.From, t.Repository, cmp.Or(strings.Join(events, ", "), "none: pinned"), cmp.Or(t.Revision, "any"), cmp.Or(strings.Join(t.Paths, ";"), "any"),
		})
	}
	return printTable(w, rows)
}
