package release

import flagger "serin.dev/serin/api/flagger/v1beta1"

// Peers is what the controllers of other datacenters mean for this one. The zero value has none.
type Peers struct {
	Turn Turn
	// WaitingFor says who has the turn, or why that is unknown.
	WaitingFor string
	// Rejection says who rejected the target's revision, and why.
	Rejection string
	// Failover is true if callers reach a stable version elsewhere when the primary has no pods.
	Failover bool
	// Membership is set if the peers keep a record of this Canary, which it has to end before it goes.
	Membership *Membership
}

// Membership is the state of that record.
type Membership struct {
	Left, Unreachable bool
	// Where tells a person how to find it.
	Where string
}

// staysForPeers reports whether the Canary needs its finalizer for the record's sake. It may go although the
// record cannot be reached, unless its app is meant to live on: the mesh would go on keeping calls from the target.
func (m *machine) staysForPeers(leaving bool) bool {
	switch record := m.Peers.Membership; {
	case record == nil:
		return false
	case !m.deleting:
		return m.status.Stable != nil
	case record.Left:
		return false
	case !leaving || m.handsBack() || !m.reached(m.deletedAt.Add(m.spec.ProgressDeadline())) || !record.Unreachable:
		return true
	default:
		m.warn("LeftInConsul", "There was no answer in time, so this datacenter is still a member in %s. Remove it from there.", record.Where)
		return false
	}
}

// reportDatacenter fills in this datacenter's row among its peers'.
func (m *machine) reportDatacenter() {
	s := m.status
	for i := range s.Datacenters {
		if own := &s.Datacenters[i]; own.Local {
			own.Phase, own.Message, own.CanaryWeight, own.Images = string(ShownPhase(s)), flagger.Clip(s.Message), s.CanaryWeight, nil
			if s.Stable != nil {
				own.Images = s.Stable.Images
			}
		}
	}
}

// Turn is the right to give a canary traffic, which one datacenter has at a time.
type Turn int

// The states of a turn.
const (
	TurnNotNeeded Turn = iota
	TurnHeld
	// TurnAwaited means that the turn is known not to be this datacenter's.
	TurnAwaited
	// TurnUnknown starts no release, and stops none.
	TurnUnknown
)

// turnLost cancels a release whose turn has passed to another datacenter. It starts anew at the next one.
func (m *machine) turnLost() bool {
	if m.Peers.Turn != TurnAwaited {
		return false
	}
	m.giveUp(flagger.OutcomeCancelled, ReasonTurnLost, "Cancelled %s: this datacenter lost its turn.", Name(m.release().Candidate))
	return true
}
