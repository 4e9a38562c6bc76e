package cli

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"serin.dev/serin/internal/cli/steer"
	"serin.dev/serin/internal/cli/view"
)

// completionTimeout keeps a cluster that does not answer from freezing the shell.
const completionTimeout = 5 * time.Second

const noFiles = cobra.ShellCompDirectiveNoFileComp

// completeGlobalFlags completes the flags that every command has.
func (s *session) completeGlobalFlags(root *cobra.Command) {
	for flag, complete := range map[string]cobra.CompletionFunc{
		"output":  cobra.FixedCompletions([]string{string(formatJSON), string(formatYAML)}, noFiles),
		"context": s.completeContexts,
		"namespace": s.completeNames(func(c cluster) dynamic.ResourceInterface {
			return c.API.Resource(corev1.SchemeGroupVersion.WithResource("namespaces"))
		}),
	} {
		_ = root.RegisterFlagCompletionFunc(flag, complete) // the flags exist
	}
}

func (s *session) completeCanaries(command *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, noFiles
	}
	return s.completeNames(cluster.Canaries)(command, args, prefix)
}

func (s *session) completeCanariesAndGroups(command *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	names, _ := s.completeCanaries(command, args, prefix)
	// Asking for groups takes a request, which a prefix that fits none is spared.
	if len(args) == 0 && (strings.HasPrefix(groupPrefix, prefix) || strings.HasPrefix(prefix, groupPrefix)) {
		groups, _ := s.completeNames(cluster.Groups)(command, args, prefix[min(len(prefix), len(groupPrefix)):])
		for _, name := range groups {
			names = append(names, groupPrefix+name)
		}
	}
	return names, noFiles
}

func (s *session) completeTargets(command *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	var all []string
	for _, kind := range targetKinds {
		names, _ := s.completeNames(func(c cluster) dynamic.ResourceInterface { return c.Resource(kind) })(command, args, prefix)
		all = append(all, names...)
	}
	return all, noFiles
}

// completeNames offers nothing on an error, which a shell has no place to show.
func (s *session) completeNames(of func(cluster) dynamic.ResourceInterface) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(command.Context(), completionTimeout)
		defer cancel()
		c, err := s.connect(false)
		if err != nil {
			return nil, noFiles
		}
		list, err := of(c).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, noFiles
		}
		var names []string
		for _, object := range list.Items {
			if strings.HasPrefix(object.GetName(), prefix) {
				names = append(names, object.GetName())
			}
		}
		return names, noFiles
	}
}

func (s *session) completeContexts(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	config, _ := s.kubectlFlags.ToRawKubeConfigLoader().RawConfig() // an unreadable one has no contexts
	var names []string
	for name := range config.Contexts {
		if strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	return names, noFiles
}

func (s *session) completeEarlierRevisions(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) != 1 {
		return nil, noFiles
	}
	ctx, cancel := context.WithTimeout(command.Context(), completionTimeout)
	defer cancel()
	_, canary, err := s.canary(ctx, args[0])
	if err != nil {
		return nil, noFiles
	}
	var choices []string
	for _, earlier := range steer.EarlierRevisions(&canary.Status) {
		name := earlier.Revision.ID
		if earlier.Release != 0 {
			name = strconv.FormatInt(earlier.Release, 10)
		}
		choices = append(choices, cobra.CompletionWithDesc(view.Escape(name), view.Escape(strings.Join(earlier.Revision.Images, ", "))))
	}
	return choices, noFiles | cobra.ShellCompDirectiveKeepOrder
}
