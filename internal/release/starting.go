package release

import (
	"cmp"
	"slices"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// tryStart starts a release of the target's revision, or rejects it, or says what it waits for.
// The turn comes last, so that a datacenter which is not ready holds no other up.
func (m *machine) tryStart() *waiting {
	name, granted := Name(m.Target.Revision), m.clearance()
	if missing := m.cannotStart(); missing != "" {
		return say("The release of %s starts once this is put right: %s.", name, missing)
	}
	if gate := m.status.Gate; gate != nil && gate.Kind == flagger.GateTakeOver {
		return say("Flagger may already have judged %s. Waiting for a person to promote, which releases it, or to abort.", name)
	}
	if m.Peers.Rejection != "" && granted.RetriedBy == "" {
		return say("Not releasing %s: %s. Waiting for a new revision, or a retry.", name, m.Peers.Rejection)
	}
	if m.TermsChanged {
		return say("Waiting to take up the policies' latest terms.")
	}
	// A rollback hook is not kept waiting for, here: the release will ask it at once.
	if !granted.Waived && m.status.Phase == flagger.PhaseWaiting && m.rollbackHookFired() {
		return nil
	}
	if stop := m.heldByPolicy(); stop != nil {
		return stop
	}
	if stop := m.gatherGroup(); stop != nil {
		return stop
	}
	if !granted.Waived {
		if stop := m.passGates(&granted.Opened, flagger.HookConfirmRollout); stop != nil {
			return stop
		}
	}
	if m.wantsTurn = true; m.Peers.Turn == TurnAwaited || m.Peers.Turn == TurnUnknown {
		return say("Waiting for this datacenter's turn to release %s: %s.", name, cmp.Or(m.Peers.WaitingFor, "it has been asked for"))
	}
	m.start()
	return nil
}

// pushed reports whether the target has a revision that is neither stable nor rejected.
func (m *machine) pushed() bool {
	id := m.Target.Revision.ID
	return id != "" && m.status.Stable != nil && id != m.status.Stable.ID && id != m.status.Rejected
}

func (m *machine) cannotStart() string {
	if m.Target.Paused && m.Obstacle == "" {
		// Scaled up, it would start pods of an earlier template.
		return m.targetPaused()
	}
	if m.Obstacle != "" || m.spec.SkipAnalysis || m.clearance().Waived {
		return m.Obstacle
	}
	return m.ChecksMissing
}

func (m *machine) targetPaused() string {
	return m.spec.TargetRef.Name + " is paused; run kubectl rollout resume"
}

// clearance is what the target's revision has been granted.
func (m *machine) clearance() *flagger.Clearance {
	if m.status.Clearance == nil {
		m.status.Clearance = &flagger.Clearance{Revision: m.Target.Revision.ID}
	}
	return m.status.Clearance
}

// dropClearance drops a clearance and a gate that were another revision's. A pause is no grant, and may stay.
func (m *machine) dropClearance() {
	id, s := m.Target.Revision.ID, m.status
	if id == "" {
		return
	}
	if former := s.Clearance; former != nil && former.Revision != id {
		if s.Clearance = nil; former.Paused {
			m.keepPause(former.Revision, former.Commands)
		}
	}
	if s.Gate != nil && s.Gate.Revision != id {
		m.leaveGate()
	}
}

func grantsNothing(c *flagger.Clearance) bool { return len(c.Opened)+len(c.Commands) == 0 && !c.Paused }

// start begins a release of the target's revision. It may take over from one that is still
// winding down, whose traffic and pods it then has to clear away.
func (m *machine) start() {
	s, granted := m.status, m.clearance()
	next := m.open(m.Target.Revision)
	next.StartedBy, next.Waived, next.Commands = granted.RetriedBy, granted.Waived, slices.Clone(granted.Commands)
	next.Paused, next.Override = granted.Paused && !granted.Waived, granted.Override

	m.enter(flagger.PhaseProgressing)
	// Pods that are on their way out still count as ready, and must not be taken for the candidate's.
	s.StalePods = s.StalePods || m.Target.Replicas == 0 && m.Target.Pods > 0
	// Where pods are the share, those of an earlier release's last step would give it to this one's first.
	s.StalePods = s.StalePods || m.SplitsByPods && next.Size.Peak > 1 && !m.Target.parked() && m.Primary.Ready > 0
	// In place, each release has a canary of its own.
	s.StalePods = s.StalePods || m.InPlace && !m.Target.parked()
	s.LastAppliedSpec, s.TrackedConfigs = next.Candidate.ID, m.Configs
	m.inform(ReasonStarted, "Releasing %s in place of %s.", Name(next.Candidate), Name(*s.Stable))
}

// open makes the next release the one under way.
func (m *machine) open(candidate flagger.Revision) *flagger.Release {
	s := m.status
	next := &flagger.Release{
		Number:    m.releaseNumber(),
		Candidate: *candidate.DeepCopy(),
		StartedAt: m.second(),
		Size:      flagger.ReleaseSize{Primary: max(s.PrimaryReplicas, 1), PrimaryReady: m.Primary.Ready, Requested: m.Target.Requested},
	}
	if previous := m.release(); previous != nil {
		next.Size.Requested, next.Size.Peak = previous.Size.Requested, previous.Size.Peak
	}
	switch {
	case m.InPlace:
		next.Size.Canary = 1
	case m.Target.AutoscalerMin > 0:
		next.Size.Canary = m.Target.AutoscalerMin
	case next.Size.Requested > 0:
		next.Size.Canary = next.Size.Requested
	default:
		next.Size.Canary = next.Size.Primary
	}

	m.forgetKeptPods()
	s.RemoveCondition(flagger.ConditionChecksWarning)
	s.Release, s.Gate, s.Clearance, s.Watch = next, nil, nil, nil
	s.FailedChecks, s.Iterations, s.Measurements, s.Trail, s.Comparison, s.Series = 0, 0, nil, nil, nil, nil
	return next
}

// releaseNumber is that of the release under way, or else of the next.
func (m *machine) releaseNumber() int64 { return LastEnded(m.status) + 1 }
