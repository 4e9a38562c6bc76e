package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func commandPage(root *cobra.Command) *page {
	p := newPage("serin.md", "The serin command", "These are the commands of `serin` and their flags, as `serin help` shows them.")
	root.InitDefaultCompletionCmd()
	groups := slices.Concat(root.Groups(), []*cobra.Group{{Title: "Other commands"}})
	commands := map[string][]*cobra.Command{}
	for _, command := range root.Commands() {
		commands[command.GroupID] = append(commands[command.GroupID], withDescendants(command)...)
	}

	var overview [][]string
	for _, group := range groups {
		for _, command := range commands[group.ID] {
			overview = append(overview, []string{link(code(command.CommandPath()), anchor(command.CommandPath())), sentence(command.Short)})
		}
	}
	p.add(table(overview, "Command", "What it does"), "## Flags of every command", flagTable(root.PersistentFlags()))
	var hidden []string
	root.PersistentFlags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			hidden = append(hidden, "--"+f.Name)
		}
	})
	p.add("These flags of kubectl work too, though the help leaves them out: " + codes(hidden) + ".")

	for _, group := range groups {
		p.add("## " + strings.TrimSuffix(group.Title, ":"))
		for _, command := range commands[group.ID] {
			describeCommand(p, command)
		}
	}
	return p
}

func withDescendants(command *cobra.Command) []*cobra.Command {
	if !command.IsAvailableCommand() {
		return nil
	}
	all := []*cobra.Command{command}
	// Cobra's own instructions for each shell would fill half of the page.
	if command.Name() == "completion" {
		return all
	}
	for _, child := range command.Commands() {
		all = append(all, withDescendants(child)...)
	}
	return all
}

func describeCommand(p *page, command *cobra.Command) {
	usage := command.UseLine()
	if !command.Runnable() {
		var choices []string
		for _, child := range command.Commands() {
			choices = append(choices, child.Name())
		}
		usage = command.CommandPath() + " " + strings.Join(choices, "|")
	}
	p.add("### "+code(command.CommandPath()), "```text\n"+usage+"\n```")
	for paragraph := range strings.SplitSeq(cmp.Or(command.Long, command.Short), "\n\n") {
		// Indented lines are laid out by hand.
		if strings.Contains("\n"+paragraph, "\n  ") {
			p.add("```text\n" + paragraph + "\n```")
		} else {
			p.add(sentence(paragraph))
		}
	}
	p.add(flagTable(command.LocalFlags()))
	if command.Example != "" {
		p.add("For example:", "```sh"+strings.ReplaceAll("\n"+command.Example, "\n  ", "\n")+"\n```")
	}
}

func flagTable(flags *pflag.FlagSet) string {
	var rows [][]string
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		typ, usage := pflag.UnquoteUsage(f)
		name, preset := strings.TrimSpace("--"+f.Name+" "+typ), f.DefValue
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if slices.Contains([]string{"false", "0", "0s", "[]"}, preset) {
			preset = ""
		}
		rows = append(rows, []string{code(name), code(preset), sentence(usage)})
	})
	return table(rows, "Flag", "Default", "Description")
}
