// Refnudge refreshes the Argo CD objects that a push or pull request affects.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/refnudge/refnudge/internal/config"
	"github.com/refnudge/refnudge/internal/scm"
)

// exitCode ends a command that has already said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func main() {
	// client-go's failures reach us as errors, and are logged once in our format.
	klog.SetLogger(logr.Discard())

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	err := rootCommand().ExecuteContext(ctx)
	stop()
	if code, ok := errors.AsType[exitCode](err); ok {
		os.Exit(int(code))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "refnudge:", printable(strings.Join(strings.Fields(err.Error()), " ")))
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "refnudge",
		Short:         "A webhook receiver that refreshes the Argo CD objects that a push affects",
		Long:          "refnudge is a webhook receiver for Argo CD. It refreshes the ApplicationSets and\nApplications that a push or pull request affects.\n\n" + settingsHelp(),
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(serveCommand(), statusCommand(), explainCommand(), sendCommand(), versionCommand())
	return root
}

func settingsHelp() string {
	var help strings.Builder
	help.WriteString("Settings, from the environment:\n")
	// This writes to memory from a fixed template.
	_ = config.WriteUsage(&help)
	help.WriteString("\nSecrets, one a line, from the environment or the file in REFNUDGE_SECRETS_DIR:\n")
	for _, key := range scm.All().SecretKeys() {
		fmt.Fprintf(&help, "  %-33s %s\n", key.EnvVar(), key)
	}
	help.WriteString("\nThe cluster comes from --kubeconfig, KUBECONFIG, ~/.kube/config or the pod's service account.")
	return help.String()
}
