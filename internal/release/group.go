package release

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// A group has no controller and no state. Each member says in its own status how far it is, and reads the others'.
// Members are released together while they have something to release at the same time. Each rolls its primary when
// its wave has passed, but makes the revision its stable one only when all have rolled. Until then, all can go back.

// Group is a CanaryGroup, as one of its members sees it.
type Group struct {
	Name      string
	GatherFor time.Duration
	// Members include the Canary itself.
	Members []Member
	// Problem says why the group cannot be honoured.
	Problem string
}

// Member has no status if it is the Canary itself, or does not exist.
type Member struct {
	Name   string
	After  []string
	Status *flagger.CanaryStatus
}

// others are the members that have something to release.
func (g *Group) others() []Member {
	return slices.DeleteFunc(slices.Clone(g.Members), func(other Member) bool {
		return other.Status == nil || other.Status.Group == nil || other.Status.Group.Name != g.Name
	})
}

// started is the release of the revision that the member has in the group, or nil.
func (o Member) started() *flagger.Release {
	if r := UnderWay(o.Status); r != nil && r.Candidate.ID == o.Status.Group.Revision {
		return r
	}
	return nil
}

func (o Member) hasPassed() bool {
	return o.started() != nil && (o.Status.Group.Passed || o.started().Promotion != "")
}

func (o Member) hasRolled() bool {
	return o.started() != nil && o.started().Promotion == flagger.PromotionRolled
}

// followGroup keeps status.group, and reports whether another member's failure has just rolled this one back.
func (m *machine) followGroup() bool {
	s := m.status
	switch {
	case m.Group == nil || m.deleting:
		s.Group = nil
		return false
	case !m.underWay() && m.Target.Revision.ID == "" && (m.Unread || m.Target.Exists && m.Primary.Exists):
		return false // what cannot be told stays as it was
	}
	m.retryWithGroup()
	if releases := m.onTrial() || !m.underWay() && m.pushed() && s.Phase != flagger.PhaseInitializing; !releases || m.renewedByMachine() {
		s.Group = nil
		return false
	}
	if id := m.revisionAtHand(); s.Group == nil || s.Group.Name != m.Group.Name || s.Group.Revision != id {
		s.Group = &flagger.GroupStatus{Name: m.Group.Name, Revision: id, JoinedAt: *m.stamp()}
	}
	return slices.ContainsFunc(m.Group.Members, m.failsWith)
}

// failsWith rolls back if another member has failed since this one joined.
func (m *machine) failsWith(other Member) bool {
	if other.Status == nil {
		return false
	}
	own, latest := m.status.Group, LastEnded(other.Status)
	known, seen := own.Decided[other.Name]
	if !seen || latest < known {
		if own.Decided == nil {
			own.Decided = map[string]int64{}
		}
		own.Decided[other.Name], known = latest, latest
	}
	at := slices.IndexFunc(other.Status.History, func(r flagger.ReleaseRecord) bool {
		return r.Number > known && r.Group == own.Name && r.Outcome == flagger.OutcomeRolledBack && r.FailedMember == ""
	})
	if at < 0 {
		return false
	}
	m.reject(ReasonGroupFailed, fmt.Sprintf("%s, of CanaryGroup %s, was rolled back (%s)", other.Name, own.Name, other.Status.History[at].Reason))
	m.status.History[0].FailedMember = other.Name
	return true
}

// retryWithGroup releases a revision again that only another member's failure had stopped, when that member tries again.
func (m *machine) retryWithGroup() {
	record := Rejection(m.status)
	if record == nil || m.underWay() || m.Target.Revision.ID != m.status.Rejected {
		return
	}
	if slices.ContainsFunc(m.Group.others(), func(other Member) bool { return other.Name == record.FailedMember }) {
		m.liftRejection()
		m.inform(ReasonRetried, "Trying %s again, together with %s.", Name(m.Target.Revision), record.FailedMember)
	}
}

// gatherGroup holds a start while other members' pushes may be on their way, and for the members that come first.
func (m *machine) gatherGroup() *waiting {
	own := m.status.Group
	if own == nil {
		return nil
	}
	first, others := own.JoinedAt.Time, m.Group.others()
	for _, other := range others {
		if joined := other.Status.Group.JoinedAt.Time; joined.Before(first) {
			first = joined
		}
	}
	if until := first.Add(m.Group.GatherFor); len(others) < len(m.Group.Members)-1 && !m.reached(until) {
		stop := m.waitForGroup("the other members", "be pushed too")
		m.status.Hold.Until = &metav1.Time{Time: until.Truncate(time.Second)}
		return stop
	}
	return m.awaitWave("", func(Member) bool { return true })
}

// stepWithGroup holds the next step until the rest of the wave is ready for it too.
func (m *machine) stepWithGroup() *waiting {
	if m.status.Group == nil {
		return nil
	}
	m.status.Group.Ready = true
	step, toDo := m.step(), "be ready for its first step"
	if step > 0 {
		toDo = fmt.Sprint("pass step ", step)
	}
	return m.awaitWave(toDo, func(other Member) bool {
		r := other.started()
		return other.hasPassed() || r != nil && (r.Step > step || r.Step == step && other.Status.Group.Ready)
	})
}

// promoteWithGroup holds the promotion until the rest of the wave has passed too.
func (m *machine) promoteWithGroup() *waiting {
	if m.status.Group == nil {
		return nil
	}
	m.status.Group.Passed = true
	return m.awaitWave("pass", Member.hasPassed)
}

// commitWithGroup keeps the way back open until every member serves its new revision.
func (m *machine) commitWithGroup() *waiting {
	if m.status.Group == nil {
		return nil
	}
	for _, other := range m.Group.others() {
		if !other.hasRolled() {
			return m.waitForMember(other, "be promoted too")
		}
	}
	if m.Group.Problem != "" {
		return m.groupUnusable() // a member that could not be read may have failed
	}
	return nil
}

// awaitWave returns nil once the earlier waves serve their new revisions, and the rest of this one is far enough.
func (m *machine) awaitWave(toDo string, farEnough func(Member) bool) *waiting {
	if m.Group.Problem != "" {
		return m.groupUnusable()
	}
	if failed := m.failedBefore(); failed != "" {
		return m.waitForGroup(failed, "be fixed, retried or reverted, as it comes first and was rolled back")
	}
	waves := m.waves()
	for _, other := range m.Group.others() {
		switch theirs, own := waves[other.Name], waves[m.name]; {
		case theirs < own && !other.hasRolled():
			return m.waitForMember(other, "serve its new revision first")
		case theirs == own && !farEnough(other):
			return m.waitForMember(other, toDo)
		}
	}
	return nil
}

// failedBefore names a member that comes just before this one, and does not serve what its target asks for.
func (m *machine) failedBefore() string {
	for _, own := range m.Group.Members {
		for _, other := range m.Group.Members {
			if own.Name == m.name && slices.Contains(own.After, other.Name) && other.Status != nil && other.Status.Rejected != "" {
				return other.Name
			}
		}
	}
	return ""
}

// waves gives each member the length of the longest chain of those before it that have something to release.
func (m *machine) waves() map[string]int {
	releases := map[string]int{m.name: 1}
	for _, other := range m.Group.others() {
		releases[other.Name] = 1
	}
	waves := map[string]int{}
	for range m.Group.Members { // no chain is longer
		for _, member := range m.Group.Members {
			for _, earlier := range member.After {
				waves[member.Name] = max(waves[member.Name], waves[earlier]+releases[earlier])
			}
		}
	}
	return waves
}

// waitForMember tells of a policy that holds the other, since an override of this Canary does not lift that.
func (m *machine) waitForMember(other Member, toDo string) *waiting {
	if HeldByPolicy(other.Status) {
		toDo += fmt.Sprintf(", but %s is held%s", other.Name, UntilAndWhy(other.Status.Hold))
	}
	return m.waitForGroup(other.Name, toDo)
}

func (m *machine) waitForGroup(whom, toDo string) *waiting {
	what := fmt.Sprintf("%s of CanaryGroup %s to %s", whom, m.Group.Name, toDo)
	m.status.Hold = &flagger.Hold{Reason: flagger.HoldGroup, Message: "it waits for " + what}
	return say("Waiting for %s.", what)
}

func (m *machine) groupUnusable() *waiting {
	m.status.Hold = &flagger.Hold{Reason: flagger.HoldGroupUnusable, Message: m.Group.Problem}
	return say("Held%s.", UntilAndWhy(m.status.Hold))
}
