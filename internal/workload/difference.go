package workload

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"serin.dev/serin/internal/release"
)

// Contents is what a revision's pods run and read.
type Contents struct {
	Template Template
	// Configs has the Fingerprint.Content of each config by its key, or "" where that cannot be told.
	Configs map[string]string
}

// Equal reports whether two revisions are known to be the same.
func (c Contents) Equal(other Contents) bool {
	return c.Template.Equal(other.Template) && maps.EqualFunc(c.Configs, other.Configs, func(a, b string) bool { return a != "" && a == b })
}

// byHand are the restart marks that stand for a person's wish.
var byHand = []string{"kubectl.kubernetes.io/restartedAt", "cattle.io/timestamp"}

// Difference tells what is known to set two revisions apart, given the keys of the Secrets that machines renew.
func (c Contents) Difference(other Contents, renews sets.Set[string]) release.Difference {
	ours, theirs := c.Template.metadata("annotations"), other.Template.metadata("annotations")
	bare, otherBare := c.Template.WithoutRestarts(), other.Template.WithoutRestarts()
	d := release.Difference{
		Template:  !bare.Equal(otherBare),
		PodSpec:   !Template{"spec": bare["spec"]}.Equal(Template{"spec": otherBare["spec"]}),
		Restarted: slices.ContainsFunc(byHand, func(mark string) bool { return ours[mark] != theirs[mark] }),
		Reloaded:  !maps.Equal(c.Template.secretMarks(), other.Template.secretMarks()),
	}
	for _, key := range sets.List(sets.KeySet(c.Configs).Union(sets.KeySet(other.Configs))) {
		one, inOne := c.Configs[key]
		another, inAnother := other.Configs[key]
		switch inBoth := inOne && inAnother; {
		case inBoth && (one == another || one == "" || another == ""):
		case inBoth && renews.Has(key):
			d.Renewed = append(d.Renewed, key)
		default:
			d.Configs = append(d.Configs, key)
		}
	}
	return d
}
