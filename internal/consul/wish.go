package consul

import (
	flagger "serin.dev/serin/api/flagger/v1beta1"
	entries "serin.dev/serin/internal/router/consul"
)

// Wish is what a Canary wants of Consul. All of it follows from the Canary's spec and status.
type Wish struct {
	Service string
	Statement
	// Turn asks for the turn, or keeps it. Traffic reaches the canary only while it is held.
	Turn    bool
	Traffic flagger.Traffic
	// Outcomes are the decided releases, oldest first.
	Outcomes []Outcome

	// Agreed are the holders of the name who let the Canary join.
	Agreed []Holder
	// Leaving takes the datacenter out of the ledger. The last one out removes the entries.
	Leaving bool
	// Frozen writes no entries, and does not join the ledger.
	Frozen bool
	// CountPods asks to follow the service's instances, which is not worth a connection at rest.
	CountPods bool
}

// View is what was last learnt from Consul. Nothing in it may be changed.
type View struct {
	// Datacenter is the local one.
	Datacenter string
	// Federation lists the datacenters that the local one knows.
	Federation []string

	// Replica is nil while the local datacenter cannot be read.
	Replica *entries.Replica
	// Pods is nil then too, and unless the wish asks for it.
	Pods *Pods

	// Ledger is nil while it cannot be read or written, and until it has been joined.
	Ledger *Ledger
	// Conflicts say what belongs to somebody else, and the way out.
	Conflicts []string
	// TimeoutWarning says why requests end sooner than the Canary lets them, and the way out.
	TimeoutWarning string
	// Holders are the others who have the name, for as long as the ledger has not been joined.
	Holders []Holder
	// Failure is why the last attempt to follow the wish failed.
	Failure *Error

	// Joined is true when the ledger has this Canary and the entries follow it, and Left when a
	// wish to leave is fulfilled.
	Joined, Left bool
	// Turn is what became of asking for it. It is empty until that is known.
	Turn flagger.DatacenterTurn
}

// Pods counts the local instances of a service.
type Pods struct {
	// Primary and Canary are those that pass their checks.
	Primary, Canary int
	// CanaryEligible also counts those that are merely unready, and may pass at any moment.
	CanaryEligible int
}
