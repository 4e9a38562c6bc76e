package metric

import (
	"fmt"
	"regexp"
	"strings"
)

// Kubernetes names a Deployment's pods "<name>-<hash>-" and a DaemonSet's "<name>-", cuts that
// to 58 characters, and appends five random ones.
const (
	maxPodPrefix = 58
	randomSuffix = "[bcdfghjklmnpqrstvwxz24-9]{5}"

	// The hash is a 32-bit number in decimal, each digit swapped for one of these. One in 400,000
	// is shorter than five digits; allowing those would let in the pods of a DaemonSet "<name>-db".
	hashDigit        = "[4-9bcdf]"
	minHash, maxHash = 5, 10

	// Beyond this length the cut leaves nothing of "-primary" in the names of the primary's pods.
	maxWorkloadName = maxPodPrefix - len("-p")
)

// podPattern returns a regular expression for the whole names of a workload's pods.
func podPattern(w Workload) (string, error) {
	prefix := strings.ReplaceAll(regexp.QuoteMeta(w.Name), `\.`, "[.]") + "-" // a backslash would need escaping in a template's string
	if w.Kind == "StatefulSet" {
		return prefix + ordinalPattern(w), nil
	}
	if len(w.Name) > maxWorkloadName {
		return "", Errorf(ReasonUnsupportedBuiltin,
			"the built-in checks know pods by name, and cannot tell canary from primary when the target's name is longer than %d characters; use a query or a templateRef",
			maxWorkloadName)
	}
	if w.Kind == "DaemonSet" {
		return prefix + randomSuffix, nil
	}

	room := maxPodPrefix - len(w.Name) - len("-")
	whole := fmt.Sprintf("%s{%d,%d}-", hashDigit, minHash, min(maxHash, room-len("-")))
	cut := fmt.Sprintf("%s{%d}", hashDigit, room)
	switch {
	case room > maxHash:
		return prefix + whole + randomSuffix, nil
	case room > minHash:
		return prefix + "(" + whole + "|" + cut + ")" + randomSuffix, nil
	default:
		return prefix + cut + randomSuffix, nil
	}
}

func ordinalPattern(w Workload) string {
	switch {
	case len(w.Ordinals) > 0:
		ordinals := make([]string, len(w.Ordinals))
		for i, ordinal := range w.Ordinals {
			ordinals[i] = fmt.Sprint(ordinal)
		}
		return "(" + strings.Join(ordinals, "|") + ")"
	case w.Primary:
		return "[0-9]+"
	default:
		return "none"
	}
}
