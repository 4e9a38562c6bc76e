package release

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// HistoryLimit is how many decided releases status keeps.
const HistoryLimit = 10

// Name is how a revision is called in sentences: "revision 5f2c81d0aa (web:v2)".
func Name(r flagger.Revision) string {
	if len(r.Images) == 0 {
		return "revision " + r.ID
	}
	short := make([]string, len(r.Images))
	for i, image := range r.Images {
		short[i] = image[strings.LastIndex(image, "/")+1:]
	}
	return fmt.Sprintf("revision %s (%s)", r.ID, strings.Join(short, ", "))
}

// superseded ends the release if the target has moved on, to a newer revision or back to the stable one.
func (m *machine) superseded() bool {
	candidate := Name(m.release().Candidate)
	switch id := m.Target.Revision.ID; {
	case id == "" || m.targetIsCandidate():
		return false
	case id == m.status.Stable.ID:
		m.giveUp(flagger.OutcomeCancelled, ReasonReverted, "Cancelled %s: the target went back to the stable revision.", candidate)
	default:
		m.giveUp(flagger.OutcomeSuperseded, ReasonSuperseded, "Gave up %s for the newer %s.", candidate, Name(m.Target.Revision))
	}
	return true
}

// giveUp ends a release with no verdict on its candidate.
func (m *machine) giveUp(outcome flagger.Outcome, reason, format string, args ...any) {
	if r := m.release(); r.Paused && m.pushed() {
		m.keepPause(r.Candidate.ID, r.Commands)
	}
	m.end(outcome, reason, format, args...)
	m.release().Passing = false
	m.enter(flagger.PhaseFinalising)
}

// reject rolls back the revision at hand, even one that has not started: that too is history.
func (m *machine) reject(reason, why string) {
	if !m.underWay() {
		told := len(m.notices)
		m.start()
		m.notices = m.notices[:told] // nobody need hear of a start that ends at once
	}
	m.rollBack(reason, why)
}

// rollBack rejects the candidate. The phase is Failed at once, while traffic and pods follow.
func (m *machine) rollBack(reason, why string) {
	r := m.release()
	m.end(flagger.OutcomeRolledBack, reason, "Rolled back %s to %s: %s.", Name(r.Candidate), Name(*m.status.Stable), why)
	m.notices[len(m.notices)-1].Cause = why + "."
	// A candidate that was stopped on its way into the primary has still passed its own checks.
	r.Passing = r.Passing && r.Promotion != "" && reason == ReasonPromotionFailed
	if r.Undo == nil {
		m.status.Rejected = r.Candidate.ID
		m.status.Failure = &flagger.FailureReport{
			Release: r.Number, Step: r.Step, Steps: r.Steps, Traffic: *r.Wanted.DeepCopy(),
			Crash: r.Crashes.Canary.What, PodSelector: m.Target.PodSelector, KeptUntil: m.keepUntil(), Damage: r.Damage,
		}
		r.Damage = flagger.Damage{}
		m.blameRenewals(reason)
	}
	m.status.FailedChecks, m.status.Iterations = 0, 0
	m.enter(flagger.PhaseFailed)
}

// commit makes the candidate the stable revision. Until here, every way back leads to the old one.
func (m *machine) commit() {
	r := m.release()
	outcome, reason, verb, caveat := flagger.OutcomePromoted, ReasonChecksPassed, "Promoted", ""
	switch {
	case r.Undo != nil && r.Undo.Cause != "":
		outcome, reason, verb, caveat = flagger.OutcomeRestored, ReasonWorseThanBefore, "Restored", " Since the promotion, "+r.Undo.Cause+"."
	case r.Undo != nil:
		outcome, reason, verb = flagger.OutcomeRestored, ReasonUndone, "Restored"
	case m.skipsAnalysis():
		reason = ReasonAnalysisSkipped
	case !Judges(&m.spec.Analysis):
		reason, caveat = ReasonNotJudged, " It was not judged: the analysis has no metric, webhook or comparison."
	default:
		m.beginWatch()
	}
	m.end(outcome, reason, "%s %s in place of %s.%s%s", verb, Name(r.Candidate), Name(*m.status.Stable), caveat, m.undonePush())
	m.status.Stable = r.Candidate.DeepCopy()
	m.status.LastPromotedSpec = r.Candidate.ID
}

// end decides the release, records it and announces it. Each release passes here exactly once.
func (m *machine) end(outcome flagger.Outcome, reason, format string, args ...any) {
	r := m.release()
	r.Outcome, r.DueAt, r.Paused = outcome, nil, false
	m.status.Gate = nil
	if r.Promotion == flagger.PromotionRolled && !m.traffic().ReachesCanary() {
		m.status.Stable.Surge = true // no canary stands in if the primary goes back to it
	}
	record := flagger.ReleaseRecord{
		Number: r.Number, Revision: *r.Candidate.DeepCopy(), Stable: m.status.Stable.ID, Outcome: outcome, Reason: reason,
		Message: sentence(format, args...), StartedAt: r.StartedAt, StartedBy: r.StartedBy, EndedAt: m.second(),
		Commands: slices.Clone(r.Commands), Override: r.Override, StableImages: slices.Clone(m.status.Stable.Images),
	}
	m.recordStepsNotReached()
	if group := m.status.Group; group != nil && group.Revision == r.Candidate.ID {
		record.Group, m.status.Group = group.Name, nil
	}
	record.Revision.Renewed, record.Revision.Surge = nil, false
	judged := outcome == flagger.OutcomePromoted || outcome == flagger.OutcomeRolledBack
	if judged && r.Undo == nil && len(m.spec.Analysis.Hooks(flagger.HookPostRollout)) > 0 {
		m.status.Unreported = append(m.status.Unreported, r.Number)
	}
	history := slices.Insert(m.status.History, 0, record)
	m.status.History = history[:min(len(history), HistoryLimit)]

	leftPrimaryHalfRolled := outcome == flagger.OutcomeSuperseded && r.Promotion != ""
	m.notices = append(m.notices, Notice{
		Reason: string(outcome), Message: record.Message, Ended: &record,
		Warning: outcome == flagger.OutcomeRolledBack || reason == ReasonWorseThanBefore || leftPrimaryHalfRolled,
	})
}

func (m *machine) second() metav1.Time { return metav1.NewTime(m.now.Truncate(time.Second)) }
