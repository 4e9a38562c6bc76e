package release

import (
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// renewalGrace is how long a renewal waits for a template that may be part of the same push.
const renewalGrace = 5 * time.Second

// Credential is a Secret that a machine renews, as one revision reads it.
type Credential struct {
	Revision string
	// Secret is as in "secret/web-tls".
	Secret string
	// Served is the copy that the revision reads, and Latest the one for what the Secret holds now.
	Served, Latest string
	// Copied is true once Latest exists.
	Copied bool
}

// renews reports whether the primary is Serin's to keep supplied. Until adoption it follows the target.
func (m *machine) renews() bool {
	s := m.status
	return s.Stable != nil && m.stored(s.Stable.ID) && s.Route != nil && s.Phase != flagger.PhaseInitializing && !m.deleting && !m.Unread
}

// primaryRevisions are those that the primary runs, or is about to.
func (m *machine) primaryRevisions() []*flagger.Revision {
	if m.underWay() && m.release().Promotion != "" {
		return []*flagger.Revision{m.status.Stable, &m.release().Candidate}
	}
	return []*flagger.Revision{m.status.Stable}
}

func (m *machine) outdatedIn(revision *flagger.Revision) []Credential {
	return slices.DeleteFunc(slices.Clone(m.Credentials), func(c Credential) bool { return c.Revision != revision.ID || c.Served == c.Latest })
}

func (m *machine) renewal(secret string) *flagger.Renewal {
	if at := slices.IndexFunc(m.status.Renewals, func(r flagger.Renewal) bool { return r.Secret == secret }); at >= 0 {
		return &m.status.Renewals[at]
	}
	return nil
}

// noteRenewals lists the versions that the primary lacks.
func (m *machine) noteRenewals() {
	if !m.renews() {
		return
	}
	var renewals []flagger.Renewal
	for _, revision := range m.primaryRevisions() {
		for _, c := range m.outdatedIn(revision) {
			if !slices.ContainsFunc(renewals, func(r flagger.Renewal) bool { return r.Secret == c.Secret }) {
				renewals = append(renewals, m.renewalOf(c))
			}
		}
	}
	m.status.Renewals = renewals
}

func (m *machine) renewalOf(c Credential) flagger.Renewal {
	r := flagger.Renewal{Secret: c.Secret, Copy: c.Latest, SeenAt: *m.stamp(), Since: *m.stamp()}
	switch last := m.renewal(c.Secret); {
	case last == nil:
		// Nothing says that a version which is older than these records did not come with the target's revision.
		seen := m.status.Target
		r.Withheld = m.targetReads(c.Secret) && (seen == nil || seen.Revision == m.exact.ID && m.exact.ID != m.status.Stable.ID)
	case last.Copy == c.Latest:
		r = *last
	case !last.Withheld:
		r.Since = last.Since // or a Secret that renews often would never be due
	}
	if m.carries(c.Secret) && m.renewalOnly(m.exact.ID) && (!m.underWay() || m.release().Undo == nil) {
		r.Withheld = false // it is on trial by itself
	}
	return r
}

func (m *machine) targetReads(secret string) bool { return m.Configs[secret] != "" }

// carries reports whether promoting the target's revision would give the primary a Secret's latest version.
func (m *machine) carries(secret string) bool {
	return m.pushed() && m.Target.Revision.ID == m.exact.ID && m.targetReads(secret)
}

// tieRenewals withholds the versions that came with a push. They share its fate.
func (m *machine) tieRenewals() {
	if !m.justPushed() || m.renewalOnly(m.exact.ID) {
		return
	}
	for i := range m.status.Renewals {
		r := &m.status.Renewals[i]
		hadTraffic := m.step() > 0 && !m.release().StartedAt.Time.Before(r.SeenAt.Truncate(time.Second))
		if m.carries(r.Secret) && !hadTraffic && m.status.Target.PushedAt.Sub(r.SeenAt.Time) < pushWindow {
			r.Withheld = true
		}
	}
}

// blameRenewals withholds the versions that a release of nothing else has shown to be bad. One that
// failed for want of traffic, pods or an answer has shown nothing, and a certificate must not expire of that.
func (m *machine) blameRenewals(reason string) {
	if !m.renewalOnly(m.release().Candidate.ID) || !m.speaksAgainst(reason) {
		return
	}
	for i := range m.status.Renewals {
		if r := &m.status.Renewals[i]; m.targetIsCandidate() && m.targetReads(r.Secret) {
			r.Withheld = true
		}
	}
}

func (m *machine) speaksAgainst(reason string) bool {
	measured := func(outcomes ...flagger.CheckOutcome) bool {
		return slices.ContainsFunc(m.status.Measurements, func(last flagger.Measurement) bool { return slices.Contains(outcomes, last.Outcome) })
	}
	switch reason {
	case ReasonChecksFailed:
		return measured(flagger.CheckFailed) || !measured(flagger.CheckNoData, flagger.CheckError)
	case ReasonCanaryNotReady:
		return m.Target.Trouble == ""
	case ReasonPromotionFailed:
		return m.Primary.Trouble == ""
	default:
		return slices.Contains([]string{ReasonWorseThanPrimary, ReasonHarmsPrimary, ReasonCanaryCrashed, ReasonCanaryFlapping, ReasonAborted, ReasonRollbackHook}, reason)
	}
}

// deliverRenewals gives the primary, on the template that it has, the versions that no release brings in time.
func (m *machine) deliverRenewals() {
	if !m.renews() {
		return
	}
	m.status.Renewals = slices.DeleteFunc(m.status.Renewals, func(r flagger.Renewal) bool {
		if r.Withheld || !m.due(r) {
			return false
		}
		delivered := false
		for _, revision := range m.primaryRevisions() {
			for _, c := range m.outdatedIn(revision) {
				if c.Secret == r.Secret && c.Copied {
					renew(revision, c.Secret, c.Latest)
					delivered = true
				}
			}
		}
		if delivered {
			m.inform(ReasonRenewed, "Giving the primary the renewed %s, as no release brings it there in time.", r.Secret)
		}
		return delivered
	})
}

func (m *machine) due(r flagger.Renewal) bool {
	release, alone := m.release(), m.renewalOnly(m.Target.Revision.ID)
	paused := m.underWay() && release.Paused
	hopeless := m.Target.Revision.ID != "" && !m.carries(r.Secret) || m.standsStill() || (paused || m.status.Hold != nil) && !alone
	// A release of nothing but the renewal that is going badly has its own deadline, and then its verdict.
	inDoubt := alone && m.onTrial() &&
		(m.Target.Pods > m.Target.Ready && m.onTheClock || m.status.FailedChecks > 0 && !release.Passing)
	if !hopeless && (inDoubt || !m.reached(r.Since.Add(m.spec.ProgressDeadline()))) {
		return false
	}
	return m.reached(r.SeenAt.Add(renewalGrace))
}

func renew(revision *flagger.Revision, secret, duplicate string) {
	if revision.Renewed == nil {
		revision.Renewed = map[string]string{}
	}
	revision.Renewed[secret] = duplicate
}

// renewCandidate keeps a promotion from giving the primary a version that was replaced during the release.
func (m *machine) renewCandidate() {
	candidate := &m.release().Candidate
	for _, c := range m.outdatedIn(candidate) {
		if c.Copied && m.targetIsCandidate() {
			renew(candidate, c.Secret, c.Latest)
		}
	}
}

// keepCredentials keeps an undo from bringing back a certificate that has expired, unless the
// renewal is all that there is to undo.
func (m *machine) keepCredentials() {
	candidate := &m.release().Candidate
	for _, c := range m.Credentials {
		switch {
		case c.Revision != m.status.Stable.ID || !slices.Contains(m.FromStable[candidate.ID].Renewed, c.Secret):
		case !m.renewalOnly(candidate.ID):
			renew(candidate, c.Secret, c.Served)
		case m.renewal(c.Secret) == nil:
			m.status.Renewals = append(m.status.Renewals, flagger.Renewal{Secret: c.Secret, Copy: c.Served, SeenAt: *m.stamp(), Since: *m.stamp(), Withheld: true})
		}
	}
}

// reportConfigs names the configs whose latest version the primary lacks.
func (m *machine) reportConfigs() {
	s, lacking := m.status, map[string]bool{}
	for _, r := range s.Renewals {
		lacking[r.Secret] = true
	}
	if s.Stable != nil && s.Stable.ID != m.exact.ID {
		for _, key := range m.FromTarget[s.Stable.ID].Configs {
			if m.targetReads(key) {
				lacking[key] = true
			}
		}
	}
	if len(lacking) == 0 || m.deleting {
		s.RemoveCondition(flagger.ConditionConfigOutdated)
		return
	}

	reason, then := flagger.ReasonNotReleased, "Only a promotion changes that."
	switch withheld := slices.ContainsFunc(s.Renewals, func(r flagger.Renewal) bool { return r.Withheld }); {
	case m.onTrial() && !m.release().Paused && !m.standsStill():
		reason, then = flagger.ReasonInRelease, "A release is under way."
	case len(lacking) > len(s.Renewals):
	case withheld:
		then = "Only a promotion or the next renewal changes that."
	default:
		reason, then = flagger.ReasonInRelease, "It gets that within the progress deadline."
	}
	names := strings.Join(slices.Sorted(maps.Keys(lacking)), ", ")
	s.SetCondition(flagger.Condition{
		Type: flagger.ConditionConfigOutdated, Status: metav1.ConditionTrue, Reason: reason,
		Message: sentence("The primary lacks the latest version of %s. %s", names, then),
	}, m.now)
}
