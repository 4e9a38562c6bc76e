package release_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// group is several worlds on one clock, whose Canaries are the members of a CanaryGroup.
type group struct {
	worlds []*world
	after  map[string][]string
	// doomed is the revision that a member was releasing when another failed.
	doomed map[*world]string
}

func newGroup(after map[string][]string, worlds ...*world) *group {
	g := &group{worlds: worlds, after: after, doomed: map[*world]string{}}
	for _, w := range worlds {
		w.group = g
	}
	return g
}

func (g *group) seenBy(w *world) *release.Group {
	if g == nil {
		return nil
	}
	seen := &release.Group{Name: "shop", GatherFor: 10 * time.Second}
	for _, other := range g.worlds {
		member := release.Member{Name: other.canary.Name, After: g.after[other.canary.Name]}
		if other != w && !other.gone {
			member.Status = other.status().DeepCopy()
		}
		seen.Members = append(seen.Members, member)
	}
	return seen
}

func (g *group) wait(duration time.Duration) {
	for range int(duration / time.Second) {
		for _, w := range g.worlds {
			w.wait(time.Second)
		}
	}
}

func (g *group) comesAfter(later, earlier string) bool {
	return slices.ContainsFunc(g.after[later], func(next string) bool { return next == earlier || g.comesAfter(next, earlier) })
}

// ofGroup is law 16. It goes by the other members' steps and pods, and not by what they say of their readiness.
func (l *laws) ofGroup(before, after *flagger.CanaryStatus) {
	g, name := l.group, l.canary.Name
	if g == nil {
		return
	}
	ended := len(after.History) > 0 && (len(before.History) == 0 || before.History[0].Number != after.History[0].Number)
	advances, promotes := movesForward(before, after)
	// A newer push ends the wait of a revision that already serves everything.
	commits := ended && after.History[0].Outcome == flagger.OutcomePromoted && after.Stable.ID == l.targetRevision() && l.canary.DeletionTimestamp == nil
	if before.Group != nil && g.doomed[l.world] == before.Group.Revision && !ended {
		l.hold(16, !advances && !promotes, "%s goes on although another member has failed", name)
	}
	l.hold(16, !commits || g.doomed[l.world] != after.Stable.ID, "%s is promoted although another member has failed", name)
	if ended || after.Group == nil || after.Group.Revision != g.doomed[l.world] {
		delete(g.doomed, l.world)
	}

	for _, other := range g.worlds {
		theirs := other.status()
		if other == l.world || other.gone || theirs.Group == nil {
			continue
		}
		if last := after.History; ended && last[0].Outcome == flagger.OutcomeRolledBack && last[0].Reason != release.ReasonGroupFailed && before.Group != nil {
			g.doomed[other] = theirs.Group.Revision
		}
		started := underWay(theirs) && theirs.Release.Candidate.ID == theirs.Group.Revision
		serves := started && slices.Contains(other.laws.trusted, theirs.Group.Revision) && theirs.Release.Promotion == flagger.PromotionRolled
		switch {
		case commits || (advances || promotes) && g.comesAfter(name, other.canary.Name):
			l.hold(16, serves, "%s goes on before %s serves its new revision", name, other.canary.Name)
		case len(g.after) > 0 || !advances && !promotes:
		case !started:
			l.hold(16, false, "%s goes on before %s has started", name, other.canary.Name)
		case theirs.Release.Promotion != "" || other.canary.Spec.SkipAnalysis || theirs.Release.Waived:
		case promotes:
			l.hold(16, theirs.Release.Step == theirs.Release.Steps && theirs.Release.Served, "%s is promoted before %s has passed", name, other.canary.Name)
		default:
			l.hold(16, theirs.Release.Step >= min(after.Release.Step-1, theirs.Release.Steps), "%s is two steps ahead of %s", name, other.canary.Name)
		}
	}
}

func TestLawsHoldOverRandomHistoriesOfAGroup(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var worlds []*world
		for _, name := range []string{"api", "web", "db"}[:rapid.IntRange(2, 3).Draw(t, "members")] {
			w := newWorld(t, anySpec(t), 2)
			w.canary.Name, w.hooks = name, map[string]string{"rollback": "refuses"}
			worlds = append(worlds, w)
		}
		g := newGroup(rapid.SampledFrom([]map[string][]string{nil, nil, {"web": {"api"}}, {"db": {"web"}, "web": {"api"}}}).Draw(t, "order"), worlds...)
		g.wait(30 * time.Second)
		for _, w := range worlds[rapid.IntRange(0, 1).Draw(t, "idle"):] {
			w.push("v2")
		}
		for range rapid.IntRange(1, 10).Draw(t, "events") {
			g.wait(time.Duration(rapid.SampledFrom([]int{1, 3, 11, 20, 40}).Draw(t, "seconds")) * time.Second)
			events[rapid.IntRange(0, len(events)-1).Draw(t, "event")](t, worlds[rapid.IntRange(0, len(worlds)-1).Draw(t, "member")])
		}
		mendAndFinish(worlds...)
	})
}
