package daemon

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

// flaggersLease is that of a controller of all Canaries, so that it and Flagger never work at the same time.
const flaggersLease = "flagger-leader-election"

// leaseOf gives a shard the same Lease however its selector is spaced and ordered.
// The chart's serin.leaseName works out the same name for its Role.
func leaseOf(selector labels.Selector) string {
	requirements, _ := selector.Requirements()
	if len(requirements) == 0 {
		return flaggersLease
	}
	var terms []string
	for _, requirement := range requirements {
		terms = append(terms, strings.Replace(requirement.String(), "==", "=", 1))
	}
	slices.Sort(terms)
	digest := sha256.Sum256([]byte(strings.Join(slices.Compact(terms), ",")))
	return fmt.Sprintf("serin-shard-%x", digest[:8])
}
