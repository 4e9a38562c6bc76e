package release

import (
	"maps"
	"slices"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
)

// pushWindow is how far apart the parts of one push may arrive, such as a Deployment and the
// Secret that an operator makes for it.
const pushWindow = 30 * time.Second

// Difference is what sets two revisions apart. Configs are named as in "secret/web-tls".
type Difference struct {
	// Template is true if the templates differ by more than the marks that restarts leave.
	Template bool
	// PodSpec is true if that is not only in labels and annotations, which every version of a Helm chart changes.
	PodSpec bool
	// Restarted is true if a person's mark differs, as opposed to a reloader's.
	Restarted bool
	// Reloaded is true if a reloader's mark says that a Secret has changed.
	Reloaded bool
	// Configs are those that people change; Renewed, the Secrets that machines do.
	Configs, Renewed []string
}

// edited reports whether somebody changed what the pods run or read.
func (d Difference) edited() bool { return d.Template || len(d.Configs) > 0 }

// byMachine reports whether no person had a hand in the difference.
func (d Difference) byMachine() bool { return !d.edited() && !d.Restarted }

// recognise lets the target count as a revision that status knows, while what has changed since
// is beside the point. A renewal then neither lifts a rejection nor starts a release again.
func (m *machine) recognise() {
	s, r := m.status, m.release()
	m.exact = m.Target.Revision
	if id := m.exact.ID; id == "" || s.Stable == nil || id == s.Stable.ID || m.underWay() && id == r.Candidate.ID {
		return
	}

	var known string
	switch {
	case m.underWay() && r.Undo != nil:
		if d, ok := m.FromTarget[r.Undo.From]; ok && !d.PodSpec {
			known = r.Undo.From
		}
	case m.underWay() && m.onlyRenewedSince(r.Candidate.ID):
		known = r.Candidate.ID
	case s.Pending != nil && m.onlyRenewedSince(s.Pending.ID):
		known = s.Pending.ID
	case m.stillRejected():
		known = s.Rejected
	}
	if known != "" {
		m.Target.Revision.ID = known
	}
}

// onlyRenewedSince reports whether the release of a revision can go on as if the target had not
// changed. It cannot if the renewal is part of the push, or all that the release is about.
func (m *machine) onlyRenewedSince(id string) bool {
	d, ok := m.FromTarget[id]
	return ok && d.byMachine() && !m.renewalOnly(id) && !m.justPushed()
}

// renewalOnly reports whether a revision is the stable one but for renewals and restarts.
func (m *machine) renewalOnly(id string) bool {
	d, ok := m.fromStable(id)
	return ok && !d.edited()
}

func (m *machine) fromStable(id string) (d Difference, known bool) {
	if d, known = m.FromStable[id]; id == m.exact.ID && m.status.Stable != nil {
		d, known = m.FromTarget[m.status.Stable.ID]
	}
	return d, known
}

func (m *machine) justPushed() bool {
	t := m.status.Target
	return t != nil && t.PushedAt != nil && m.now.Before(t.PushedAt.Add(pushWindow))
}

// stillRejected reports whether the verdict on the rejected revision covers the target as it is now.
func (m *machine) stillRejected() bool {
	id := m.status.Rejected
	d, ok := m.FromTarget[id]
	switch {
	case !ok:
		return id != "" && m.stillRejectedWithoutSnapshot(id)
	case m.renewalOnly(id) && (d.edited() || len(d.Renewed) > 0):
		return false
	case m.rejectedByPerson():
		return m.sameChange(id)
	default:
		return d.byMachine()
	}
}

// stillRejectedWithoutSnapshot goes by what status last saw of the target, for a revision that was
// rejected before its snapshot was stored.
func (m *machine) stillRejectedWithoutSnapshot(id string) bool {
	last := m.status.Target
	if last == nil || last.Revision != id || last.Template != m.TemplateDigest {
		return false
	}
	if d, ok := m.FromTarget[m.status.Stable.ID]; m.rejectedByPerson() && (d.PodSpec || !ok) {
		return true // the verdict was about the template, or may have been
	}
	return maps.Equal(m.withoutRenewing(last.Configs), m.withoutRenewing(m.Configs))
}

func (m *machine) withoutRenewing(checksums map[string]string) map[string]string {
	rest := maps.Clone(checksums)
	maps.DeleteFunc(rest, func(key, _ string) bool { return slices.Contains(m.Renewing, key) })
	return rest
}

// sameChange reports whether the target still makes the change that a revision made to the stable
// one. That change is what a person's abort, undo or pause was about.
func (m *machine) sameChange(id string) bool {
	d, ok := m.FromTarget[id]
	about := m.FromStable[id]
	switch {
	case !ok || d.PodSpec:
		return false
	case !about.PodSpec && len(about.Configs) == 0:
		return !d.edited()
	default:
		return !slices.ContainsFunc(d.Configs, func(key string) bool { return slices.Contains(about.Configs, key) })
	}
}

func (m *machine) rejectedByPerson() bool {
	record := Rejection(m.status)
	return record != nil && (record.Reason == ReasonAborted || record.Reason == ReasonUndone)
}

// Rejection is the record of the release that made a revision the rejected one, or nil.
func Rejection(s *flagger.CanaryStatus) *flagger.ReleaseRecord {
	at := slices.IndexFunc(s.History, func(r flagger.ReleaseRecord) bool {
		return r.Outcome == flagger.OutcomeRestored || r.Outcome == flagger.OutcomeRolledBack && r.Revision.ID == s.Rejected
	})
	if s.Rejected == "" || at < 0 {
		return nil
	}
	return &s.History[at]
}

// forgetVerdicts drops what was decided about a revision that the target no longer counts as.
func (m *machine) forgetVerdicts() {
	m.dropClearance()
	if id := m.Target.Revision.ID; id != "" && id != m.status.Rejected {
		m.status.Rejected = ""
	}
}

// keepPause hands a revision's pause on to the next release, if that makes the same change.
func (m *machine) keepPause(id string, commands []flagger.CommandRecord) {
	if id != m.Target.Revision.ID && !m.sameChange(id) {
		return
	}
	granted := m.clearance()
	granted.Paused = true
	for _, command := range commands {
		if command.Action == string(serin.ActionPause) {
			granted.Commands = []flagger.CommandRecord{command}
		}
	}
}

// noteTarget records what the target asks for. While that cannot be told, the last word stands.
func (m *machine) noteTarget() {
	s, id := m.status, m.Target.Revision.ID
	if id == "" {
		return
	}
	seen := &flagger.TargetStatus{Revision: id, Template: m.TemplateDigest, Configs: m.Configs}
	if last := s.Target; last != nil {
		seen.PushedAt = last.PushedAt
		if d, ok := m.FromTarget[last.Revision]; id != last.Revision && (!ok || d.edited()) {
			seen.PushedAt = m.stamp()
		}
	}
	s.Target = seen
	m.tieRenewals()
}
