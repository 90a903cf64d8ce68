package main

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/kube"
	"github.com/refnudge/refnudge/internal/scm"
)

// completionTimeout is how long a shell may hang on a cluster. After any failure nothing is offered.
const completionTimeout = 3 * time.Second

// complete says what a shell offers for a flag's value. Without it, that is files and directories.
func complete(cmd *cobra.Command, flag string, values cobra.CompletionFunc) {
	// It fails only for a flag that does not exist.
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, values))
}

// offer leaves out names that a terminal would act on.
func offer(names []string) ([]string, cobra.ShellCompDirective) {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return printable(name) != name }), cobra.ShellCompDirectiveNoFileComp
}

func oneOf(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}

func senderNames(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	var names []string
	for _, sender := range scm.All() {
		names = append(names, sender.Name)
	}
	return offer(names)
}

func (s *subject) eventNames(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	var names []string
	for _, sender := range scm.All() {
		if s.sender == "" || s.sender == sender.Name {
			names = append(names, sender.UsualEvents()...)
		}
	}
	return offer(names)
}

func hookNames(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	scopes, _ := configuredHooks()
	return offer(slices.Collect(maps.Keys(scopes)))
}

func contextsOf(choice *kube.Choice) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		names, _ := choice.Contexts()
		return offer(names)
	}
}

func namespacesOf(choice *kube.Choice) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		cluster, err := connect(*choice)
		if err != nil || cmd.Flags().Changed("manifests") {
			return offer(nil)
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		list, _ := kube.Fetch[struct {
			Items []struct{ Metadata struct{ Name string } }
		}](ctx, cluster.Get().AbsPath("/api/v1/namespaces"))
		var names []string
		for _, item := range list.Items {
			names = append(names, item.Metadata.Name)
		}
		return offer(names)
	}
}

func (e *explainer) objectNames(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	loaded, err := e.setupFor(typed)
	if err != nil {
		return offer(nil)
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	var names []string
	_ = e.list(ctx, loaded, func(string) {}, func(object *argocd.Object) {
		if strings.Contains(typed, "/") {
			names = append(names, object.Path())
		} else {
			names = append(names, object.Name)
		}
	})
	return offer(names)
}
