package release

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// undo starts to put an earlier stable revision back into the primary.
func (m *machine) undo(c *Command) (string, error) {
	s := m.status
	switch {
	case s.Stable == nil || s.Phase == flagger.PhaseInitializing:
		return "", errors.New("the app has not been adopted yet")
	case m.underWay():
		return "", fmt.Errorf("the release of %s is under way; abort it first", Name(m.release().Candidate))
	case s.Stable.ID != c.Revision:
		return "", fmt.Errorf("the stable revision is now %s, not %s", s.Stable.ID, c.Revision)
	case s.Stable.ID == c.To:
		return "", fmt.Errorf("%s is the stable one already", Name(*s.Stable))
	case !slices.ContainsFunc(s.History, func(r flagger.ReleaseRecord) bool { return r.Stable == c.To }):
		return "", fmt.Errorf("revision %s has not been stable in the last %d releases", c.To, HistoryLimit)
	case !m.stored(c.To):
		return "", fmt.Errorf("the snapshot of revision %s, or a copy of its configuration, is gone; push it again instead", c.To)
	}

	r := m.beginUndo(c.To)
	r.StartedBy = c.Name
	m.remember(c)
	m.inform(ReasonStarted, "Going back from %s to %s.", Name(*s.Stable), Name(r.Candidate))
	return fmt.Sprintf("Going back to %s.%s", Name(r.Candidate), m.undonePush()), nil
}

func (m *machine) beginUndo(to string) *flagger.Release {
	// While the target's revision cannot be told, it is taken to be the one last known.
	from := cmp.Or(m.Target.Revision.ID, m.status.Rejected, m.status.Stable.ID)
	r := m.open(*m.snapshot(to))
	r.Promotion, r.Undo, r.Candidate.Surge = flagger.PromotionRolling, &flagger.Undo{From: from}, true
	m.keepCredentials()
	m.enter(flagger.PhasePromoting)
	return r
}

// undonePush tells of a push that had yet to start. It was made on top of what is undone, and so is rejected with it.
func (m *machine) undonePush() string {
	r, pushed := m.release(), m.Target.Revision
	if r.Undo == nil || !m.pushed() || pushed.ID != r.Undo.From || pushed.ID == r.Candidate.ID {
		return ""
	}
	return fmt.Sprintf(" That also rejects %s, which had yet to start.", Name(pushed))
}

// undoing rolls the primary to an earlier revision. The canary has no part in it.
func (m *machine) undoing() *waiting {
	r, id := m.release(), m.Target.Revision.ID
	m.withdraw()
	// In place, the target cannot roll while its Services have to keep a failed canary's pods out.
	m.parkTarget = m.InPlace && m.drained()
	b := m.promotionBlocker(100)
	if b == nil {
		m.commit()
		m.status.Rejected = ""
		if from := r.Undo.From; from == cmp.Or(id, from) && from != r.Candidate.ID {
			m.status.Rejected = from
		}
		return nil
	}
	// A push may be the fix, and must not wait for pods that never come.
	if id != r.Undo.From && m.pushed() && !m.targetIsCandidate() && (m.Primary.Revision.ID != r.Candidate.ID || m.Primary.ReadyNew == 0) && m.superseded() {
		return nil
	}
	return m.waitOrFail(b)
}
