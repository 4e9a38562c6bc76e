package release

import (
	flagger "serin.dev/serin/api/flagger/v1beta1"
)

func (m *machine) promote() {
	r := m.release()
	r.DueAt, r.Promotion = nil, flagger.PromotionRolling
	r.EndsAt, r.Served, r.Opened, m.status.Gate = nil, false, nil, nil
	if m.Target.Recreates && m.Primary.Ready > 0 {
		r.Wanted, r.Promotion = everything, flagger.PromotionMakingRoom
	}
	m.status.Partition = nil // a StatefulSet's canary pods are the first of its rollout
	m.renewCandidate()
	m.enter(flagger.PhasePromoting)
	verb := "Copying"
	if m.InPlace {
		verb = "Rolling out"
	}
	m.inform(ReasonPromoting, "%s %s to %s.", verb, Name(r.Candidate), m.spec.PrimaryName())
}

// promoting rolls the primary to the candidate while the canary keeps its share, and then
// returns that share.
func (m *machine) promoting() *waiting {
	r := m.release()
	// A newer revision lets a promotion finish if the primary has shown that it can run the
	// candidate. Otherwise the newer one may be the fix, and must not wait for the deadline.
	proven := m.Primary.Revision.ID == r.Candidate.ID && m.Primary.ReadyNew > 0
	if (!proven || m.Target.Revision.ID == m.status.Stable.ID) && m.superseded() {
		return nil
	}
	if r.Promotion == flagger.PromotionMakingRoom && m.turnLost() {
		return nil
	}
	if m.Peers.Turn == TurnAwaited {
		m.withdraw()
	}
	if b := m.joinPrimary(); b != nil {
		return m.waitOrFail(b)
	}
	m.limitTraffic()
	m.standIn()
	if m.judgeWhilePromoting() {
		return nil
	}

	switch r.Promotion {
	case flagger.PromotionMakingRoom:
		return m.makeRoom()
	case flagger.PromotionRolling:
		if b := m.promotionBlocker(100); b != nil {
			return m.waitOrFail(b)
		}
		r.Promotion = flagger.PromotionRolled
		m.resetClock()
		m.returnShare()
		return nil
	default:
		return m.returnTraffic()
	}
}

// makeRoom moves all traffic to the canary, because the primary will stop all its pods at once.
func (m *machine) makeRoom() *waiting {
	if b := firstBlocker(m.candidateBlocker(), m.canaryShort(everything)); b != nil {
		return m.waitOrFail(b)
	}
	if b := firstBlocker(m.give(everything), m.routeBlocker()); b != nil {
		return m.waitOrFail(b)
	}
	if !m.drained() {
		return say("Waiting for the primary's last requests to finish, before its pods are recreated.")
	}
	m.release().Promotion = flagger.PromotionRolling
	m.resetClock()
	return nil
}

// promotionBlocker says what keeps the new primary from taking a percentage of traffic.
func (m *machine) promotionBlocker(percent int32) *blocker {
	candidate := m.release().Candidate
	if m.primaryRuns(candidate.ID) && m.primaryShort(percent) == nil {
		return nil
	}
	return podsBlocker(ReasonPromotionFailed, m.Primary, "the primary to run "+Name(candidate))
}

// returnTraffic gives back one stepWeightPromotion per interval.
func (m *machine) returnTraffic() *waiting {
	if !m.traffic().ReachesCanary() {
		m.enter(flagger.PhaseFinalising)
		return nil
	}
	if b := m.routeBlocker(); b != nil {
		return m.waitOrFail(b)
	}
	if !m.reached(m.status.Route.Since.Add(m.interval())) {
		return say("The primary runs the new revision, and the canary still gets %s. Waiting to return more.", Describe(m.traffic()))
	}
	if b := m.promotionBlocker(100 - m.nextReturn().Weight); b != nil {
		return m.waitOrFail(b)
	}
	m.resetClock()
	m.returnShare()
	return nil
}

func (m *machine) returnShare() { m.shift(m.nextReturn()) }

func (m *machine) nextReturn() flagger.Traffic {
	step := m.spec.Analysis.StepWeightPromotion
	if step <= 0 || !m.ShiftsTraffic {
		return nothing
	}
	return flagger.Traffic{Weight: max(share(m.traffic())-step, 0)}
}

// finalising retires the canary of a promoted revision.
func (m *machine) finalising() *waiting {
	if m.Target.Revision.ID == m.status.Stable.ID && m.superseded() {
		return nil
	}
	if m.pushed() && !m.targetIsCandidate() {
		m.commit()
		return nil
	}
	if stop := m.retireCanary(); stop != nil {
		return stop
	}
	if stop := m.commitWithGroup(); stop != nil {
		return stop
	}
	m.commit()
	m.rest()
	return nil
}
