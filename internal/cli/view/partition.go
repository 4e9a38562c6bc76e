package view

import (
	"cmp"
	"fmt"
	"strings"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// partitionLine says which of a StatefulSet's pods are the canary, and which are stable.
func partitionLine(set string, partition *flagger.Partition) Line {
	return Normal.Textf("canary %s; stable %s", podNames(set, partition.Ordinals), podNames(set, partition.StableOrdinals))
}

// podNames shortens each run of more than two ordinals, as in "db-0 to db-7, db-9".
func podNames(set string, ordinals []int32) string {
	var names []string
	for len(ordinals) > 0 {
		run := 1
		for run < len(ordinals) && ordinals[run] == ordinals[run-1]+1 {
			run++
		}
		name := fmt.Sprintf("%s-%d", set, ordinals[0])
		if run > 2 {
			name += fmt.Sprintf(" to %s-%d", set, ordinals[run-1])
		} else {
			run = 1
		}
		names, ordinals = append(names, name), ordinals[run:]
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}
