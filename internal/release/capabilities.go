package release

import flagger "serin.dev/serin/api/flagger/v1beta1"

// Capabilities are all that the state machine knows of a Canary's provider and kind of target.
type Capabilities struct {
	// ShiftsTraffic is false if nothing but hooks can reach the canary.
	ShiftsTraffic bool
	// SplitsByPods is true if a side's share is its share of the pods.
	SplitsByPods bool
	// SidesAreRevisions is true if both sides are the user's, and so outlive the Canary.
	SidesAreRevisions bool
	// InPlace is true if the primary is the user's workload, and the canary is Serin's.
	InPlace bool
	// Partitioned is true if each of the canary's pods takes the place of one of the primary's.
	Partitioned bool
	// Worker is true if the pods fetch their work, so that only stopping one takes it away.
	Worker bool
}

// CapabilitiesOf is the one place where this package looks at a spec's provider, which must be filled in.
func CapabilitiesOf(spec *flagger.CanarySpec) Capabilities {
	return Capabilities{
		ShiftsTraffic: spec.ShiftsTraffic(), SplitsByPods: spec.SplitsByReplicas(), SidesAreRevisions: spec.TargetsKnative(),
		InPlace: spec.InPlace(), Partitioned: spec.Partitioned(), Worker: spec.IsWorker(),
	}
}
