// Package cli is the serin command, which is also a kubectl plugin.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"serin.dev/serin/internal/cli/view"
)

// The exit codes.
const (
	exitOK = iota
	exitFailed
	exitUndecided
)

// undecided is an error that exits with 2: the release may still go either way, as when a wait times out.
type undecided struct{ error }

// session is what the commands of one invocation share.
type session struct {
	kubectlFlags *genericclioptions.ConfigFlags
	format       format
	stdout       io.Writer
	stderr       io.Writer
}

// Main runs a command line, whose first element is the program's name, and returns the exit code.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	s := &session{kubectlFlags: genericclioptions.NewConfigFlags(true), stdout: stdout, stderr: stderr}
	root := s.rootCommand(args[0])
	// kubectl asks a program of this name for a plugin's completions.
	if strings.HasPrefix(filepath.Base(args[0]), "kubectl_complete-") {
		args = slices.Insert(slices.Clone(args), 1, cobra.ShellCompRequestCmd)
	}
	root.SetArgs(args[1:])

	err := root.ExecuteContext(ctx)
	if err == nil {
		return exitOK
	}
	// Errors can hold text from the cluster, so they are escaped like all other output.
	for line := range strings.SplitSeq(strings.TrimSpace("error: "+err.Error()), "\n") {
		s.printStderr(strings.ReplaceAll(line, "\t", "  "))
	}
	if _, open := errors.AsType[undecided](err); open {
		return exitUndecided
	}
	return exitFailed
}

// Commands returns the tree of commands, for the manual to describe. Main is what runs them.
func Commands() *cobra.Command {
	s := &session{kubectlFlags: genericclioptions.NewConfigFlags(true), stdout: io.Discard, stderr: io.Discard}
	return s.rootCommand("serin")
}

func (s *session) rootCommand(program string) *cobra.Command {
	root := &cobra.Command{
		Use:           "serin",
		Short:         "See and steer canary releases",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if strings.HasPrefix(filepath.Base(program), "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl serin"}
	}
	root.SetOut(s.stdout)
	root.SetErr(s.stderr)

	flags := root.PersistentFlags()
	s.kubectlFlags.AddFlags(flags)
	hideRareFlags(flags)
	flags.VarP(&s.format, "output", "o", "Print json or yaml instead of text")
	s.completeGlobalFlags(root)

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("See releases:", s.listCommand(), s.statusCommand(), s.historyCommand(), s.explainCommand(), s.waitCommand(), s.dashboardCommand())
	group("Steer releases:", s.orderCommands()...)
	group("Work on files:", s.initCommand(), s.lintCommand(), s.renderCommand(), s.simulateCommand(), s.migrateCommand())
	root.AddCommand(s.crdsCommand(), s.takeoverCommand(), s.removeFinalizersCommand(), s.consulCommand(), s.doctorCommand(), s.versionCommand())
	return root
}

// hideRareFlags keeps kubectl's many connection flags from burying the help. They still work.
func hideRareFlags(flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = !slices.Contains([]string{"namespace", "context", "kubeconfig"}, flag.Name)
	})
}

func oneCanary(command *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return fmt.Errorf("name one Canary: %s NAME", command.CommandPath())
	}
	return nil
}

// printStderr prints one escaped line to standard error.
func (s *session) printStderr(text string) {
	_, _ = io.WriteString(s.stderr, view.Escape(text)+"\n") // there is nowhere left to report to
}
