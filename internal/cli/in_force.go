package cli

import (
	"fmt"
	"slices"
	"strings"

	"serin.dev/serin/internal/cli/lint"
	"serin.dev/serin/internal/cli/view"
)

// inForceLines show what the policies set. Canaries that get the same share one table, as a policy may select hundreds.
func inForceLines(all []lint.Resolution) []view.Line {
	var tables [][]view.Line
	var canaries [][]string
	index := map[string]int{}
	for _, inForce := range all {
		table := view.SettingLines(inForce.Settings)
		if len(inForce.Calendars) > 0 {
			table = append(table, view.Normal.Textf("Releases keep to the windows and freezes of %s.", strings.Join(inForce.Calendars, " and ")))
		}
		if len(table) == 0 {
			continue
		}
		text := view.Terminal{}.Render(table...)
		if _, known := index[text]; !known {
			index[text], tables, canaries = len(tables), append(tables, table), append(canaries, nil)
		}
		canaries[index[text]] = append(canaries[index[text]], fmt.Sprintf("%s/%s (%s)", inForce.Namespace, inForce.Name, inForce.File))
	}

	var lines []view.Line
	for i, table := range tables {
		lines = append(lines, view.Strong.Textf("From CanaryPolicies, for %s:", strings.Join(canaries[i], ", ")))
		for _, line := range table {
			lines = append(lines, slices.Concat(view.Normal.Text("  "), line))
		}
	}
	return lines
}

// printInForce is for the commands whose standard output is taken. It fails rather than go by a spec that may not be the one in force.
func (s *session) printInForce(verb string, canaries ...lint.Canary) error {
	var all []lint.Resolution
	for _, canary := range canaries {
		if canary.Resolution.Incomplete {
			return fmt.Errorf("nothing is %s, as the files do not tell which policies apply to the Canary %s; include the Namespace %s", verb, canary.Name, canary.Namespace)
		}
		all = append(all, canary.Resolution)
	}
	for line := range strings.Lines(view.Terminal{}.Render(inForceLines(all)...)) {
		s.printStderr(strings.TrimSuffix(line, "\n"))
	}
	return nil
}
