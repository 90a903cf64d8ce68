package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/refnudge/refnudge/internal/kube"
)

func addClusterFlags(cmd *cobra.Command, choice *kube.Choice) {
	cmd.Flags().StringVar(&choice.Kubeconfig, "kubeconfig", "", "the kubeconfig `FILE` to use, in place of KUBECONFIG")
	cmd.Flags().StringVar(&choice.Context, "context", "", "the `NAME` of the kubeconfig's context to use")
	complete(cmd, "context", contextsOf(choice))
}

// exclude refuses flags that would be ignored beside the given one.
func exclude(cmd *cobra.Command, given string, others ...string) error {
	for _, other := range others {
		if cmd.Flags().Changed(given) && cmd.Flags().Changed(other) {
			return fmt.Errorf("--%s does not go with --%s", other, given)
		}
	}
	return nil
}

// needValues refuses flags that are given but empty, as an unset variable leaves them.
func needValues(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}

func checkManifests(cmd *cobra.Command) error {
	return cmp.Or(needValues(cmd, "manifests"), exclude(cmd, "manifests", "kubeconfig", "context"))
}
