package desired

import (
	"fmt"
	"slices"

	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

// This file has what a Deployment in place and a StatefulSet have in common: a target that goes on serving, under the hold.

// writeInPlace plans the routes and the snapshots, and gives their writes to the function that plans the pods.
func (p *planner) writeInPlace(writePods func(selectors []int, stored map[string][]int)) {
	switch p.want.Scope {
	case release.WriteNothing:
	case release.WriteRouteOnly:
		p.writeRoutes()
	default:
		selectors, _ := p.writeRoutes()
		if _, err := p.routing(); err != nil {
			selectors = p.add(Write{Verb: Wait}) // nothing says what the Services select
		}
		var stored map[string][]int
		if !p.letsGoAtOnce() {
			stored = p.writeSnapshots()
		}
		writePods(selectors, stored)
		p.pruneSnapshots()
	}
	p.writeMemo()
}

func (p *planner) managesTarget() bool {
	return p.Target != nil && p.OfTarget != nil && p.Canary.Status.Stable != nil && !p.want.Vacate
}

func (p *planner) editTarget(state workload.HoldState, after ...int) []int {
	return p.edit(Borrowed{p.Target.Object, InState(p.Target, p.Canary.Name, state)}, after...)
}

// rollTarget lets the target roll to the revision that it is meant to run. If the user asks for another, that is put aside meanwhile.
func (p *planner) rollTarget(partition *int32, selectors []int, stored map[string][]int) []int {
	asked, wanted, start := p.OfTarget, p.want.Primary.Revision, len(p.writes)
	state := workload.HoldState{Holder: p.Canary.Name, Template: asked.Template, Partition: partition}
	if asked.ID == wanted {
		return p.editTarget(state, selectors...)
	}
	if p.Snapshots[asked.ID].Snapshot == nil {
		p.writeSnapshot(asked.Revision())
	}
	state.Template, state.AskedFor = p.Snapshots[wanted].Template, asked.ID
	return p.editTarget(state, slices.Concat(selectors, stored[asked.ID], p.indexesFrom(start))...)
}

// letTargetGo takes the mark off for a Canary that is as good as gone. A template that was never promoted stays stopped.
func (p *planner) letTargetGo(left *workload.Snapshot, stopped, wayOn string) {
	state := workload.HoldState{Template: left.Template, Held: left.ID != p.Primary.State.Revision.ID}
	if written := p.editTarget(state); written != nil && state.Held {
		p.writes[written[0]].Notice = &release.Notice{Reason: "LeftPaused", Warning: true, Message: fmt.Sprintf(
			"%s stays %s, as its template is %s, which was never promoted. Put the stable one back, or %s.", p.Target, stopped, release.Name(left.Revision()), wayOn)}
	}
}
