package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"regexp"
	"strings"

	"k8s.io/klog/v2"
)

// flagInHelp matches an entry in the format that flag.PrintDefaults documents: name, type, usage and default.
var flagInHelp = regexp.MustCompile(`(?s)^(\S+)(?: (\S+))?(?:\n {4})?\t(.*?)(?: \(default (?:"(.*)"|(\S+))\))?\n?$`)

// flagPage reads a program's -help, which is its flag set as its users see it.
func flagPage(program, title string, run func(ctx context.Context, args []string, stdout, stderr io.Writer) int) (*page, error) {
	var help strings.Builder
	run(context.Background(), []string{"-help"}, &help, &help)
	entries := strings.Split(help.String(), "\n  -")[1:]
	if len(entries) == 0 {
		return nil, fmt.Errorf("the help of %s lists no flag:\n%s", program, &help)
	}

	klogs := flag.NewFlagSet("klog", flag.ContinueOnError)
	klog.InitFlags(klogs)
	var rows [][]string
	var ofKlog []string
	for _, entry := range entries {
		parts := flagInHelp.FindStringSubmatch(entry)
		if parts == nil {
			return nil, fmt.Errorf("this part of the help of %s is not in the format of package flag: %q", program, entry)
		}
		name, typ, usage, preset := parts[1], parts[2], parts[3], parts[4]+parts[5]
		if klogs.Lookup(name) != nil {
			ofKlog = append(ofKlog, "-"+name)
		} else {
			rows = append(rows, []string{code(strings.TrimSpace("-" + name + " " + typ)), code(preset), sentence(usage)})
		}
	}

	p := newPage(program+".md", title, fmt.Sprintf("These are the flags of %s.", code(program)))
	p.add("Write a flag with one dash or two. A flag that shows no type is a switch, which you turn off as in `-name=false`.",
		table(rows, "Flag", "Default", "Description"))
	if len(ofKlog) > 0 {
		p.add("It also takes the flags of klog, the logger of Kubernetes' libraries: " + codes(ofKlog) + ".")
	}
	return p, nil
}
