package release

import (
	"fmt"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// maxTurns is far more changes of state than one decision can make.
const maxTurns = 1000

// Decide moves a Canary as far as it can go now. It changes nothing in its input.
func Decide(in Input) Decision {
	m := newMachine(in)
	m.takeOver()
	m.recognise()
	m.recordObservation()
	m.runCommand(in.Command)

	stop := m.phase()
	for turn := 0; stop == nil; turn++ {
		if turn == maxTurns {
			// A panic costs this Canary one pass. A loop would cost every Canary a worker.
			panic(fmt.Sprintf("the decision does not settle in phase %s", m.status.Phase))
		}
		stop = m.phase()
	}

	m.deliverRenewals()
	m.reportEnds()
	want := m.want()
	want.Jobs = m.followJobs()
	m.report(stop, want)
	return Decision{Status: *m.status, Want: want, Questions: m.questions, Notices: m.notices, WakeAt: m.wakeAt, WaitingFor: m.waitingReason()}
}

// phase runs the function of the current phase. That returns nil when it has changed the
// state and wants another turn, and otherwise says what it is waiting for.
func (m *machine) phase() *waiting {
	switch {
	case m.followGroup():
		return nil
	case m.Unread && !m.TargetGone:
		return m.unread()
	case m.deleting:
		return m.terminating()
	case m.release() != nil && m.release().Outcome != "":
		return m.windingDown()
	case m.release() != nil && m.release().Undo != nil:
		return m.undoing()
	case m.spec.Suspend:
		return m.suspended()
	case m.status.Stable == nil || m.status.Phase == flagger.PhaseInitializing:
		return m.initializing()
	case m.release() == nil:
		return m.resting()
	case m.release().Promotion == "":
		return m.progressing()
	case m.status.Phase == flagger.PhaseFinalising:
		return m.finalising()
	default:
		return m.promoting()
	}
}

// machine is one decision in the making.
type machine struct {
	Observed
	Capabilities
	name       string
	spec       *flagger.CanarySpec
	generation int64
	deleting   bool
	deletedAt  *metav1.Time
	settings   Settings
	answers    []Answer
	uid        types.UID
	now        time.Time

	status    *flagger.CanaryStatus
	notices   []Notice
	questions []Question
	wakeAt    time.Time

	// exact is the target's revision down to the last byte. Target.Revision may be the one that it counts as.
	exact flagger.Revision
	// lastHold is the one that people have been told of.
	lastHold *flagger.Hold
	// onTheClock is set once this decision waits for something that has a deadline.
	onTheClock bool
	// announcing is set while it waits for proxies to learn of pods.
	announcing bool
	// looking is set while a look at both sides is due, and has no answer.
	looking bool
	// wantsTurn is set once a revision lacks nothing but the turn.
	wantsTurn bool
	// The phases leave these for want: how much may be written, and how far a wind-down has got.
	scope        Scope
	parkTarget   bool
	returnTarget bool
	finished     bool
}

func newMachine(in Input) *machine {
	return &machine{
		Observed:     in.Observed,
		Capabilities: CapabilitiesOf(&in.Canary.Spec),
		name:         in.Canary.Name,
		spec:         &in.Canary.Spec,
		generation:   in.Canary.Generation,
		deleting:     in.Canary.DeletionTimestamp != nil,
		deletedAt:    in.Canary.DeletionTimestamp,
		settings:     in.Settings,
		answers:      in.Answers,
		uid:          in.Canary.UID,
		now:          in.Now.Truncate(time.Microsecond), // the precision of stored times
		status:       in.Canary.Status.DeepCopy(),
		scope:        WriteEverything,
	}
}

func (m *machine) release() *flagger.Release { return m.status.Release }

// underWay reports whether there is a release that is not yet decided.
func (m *machine) underWay() bool { return UnderWay(m.status) != nil }

func (m *machine) onTrial() bool { return OnTrial(m.status) != nil }

// revisionAtHand is the candidate, or else the target's revision.
func (m *machine) revisionAtHand() string {
	if m.underWay() {
		return m.release().Candidate.ID
	}
	return m.Target.Revision.ID
}

func (m *machine) step() int32 {
	if m.underWay() {
		return m.release().Step
	}
	return 0
}

func (m *machine) skipsAnalysis() bool { return m.spec.SkipAnalysis || m.release().Waived }

func (m *machine) interval() time.Duration { return interval(&m.spec.Analysis, m.settings) }

// recordObservation writes down what status must remember of the observation, whatever the phase.
func (m *machine) recordObservation() {
	// A hold, and being ready but for the group, last only while each decision comes to them again.
	m.lastHold, m.status.Hold = m.status.Hold, nil
	if group := m.status.Group; group != nil {
		group.Ready, group.Passed = false, false
	}
	m.noteClock()
	m.noteRoute()
	if m.status.Route != nil && m.status.Phase != flagger.PhaseInitializing {
		m.forgetVerdicts() // those of a memo wait for the snapshots that they are about
	}
	m.noteRenewals()
	m.noteTarget()
	if m.Primary.Exists {
		m.status.PrimaryReplicas = m.Primary.Replicas
		m.scaleWithPrimary()
	}
	m.notePartition()
	if m.Target.Exists && m.Target.parked() {
		m.forgetKeptPods()
	}
	if id := m.Target.Revision.ID; id != "" && id == m.status.LastAppliedSpec {
		m.status.TrackedConfigs = m.Configs // a renewal changes a checksum, and not the revision
	}
	switch {
	case m.Target.Empty():
		m.status.StalePods = false
	case m.CanaryRevision != "" && m.release() != nil && m.CanaryRevision != m.release().Candidate.ID:
		m.status.StalePods = true
	case m.Target.Revision.ID != "" && m.status.Route != nil && !maps.Equal(m.Configs, m.status.TrackedConfigs):
		m.status.StalePods = true // pods read their configuration when they start
	}
	if r := m.release(); r != nil && r.Undo == nil && m.Target.Requested > 0 {
		r.Size.Requested = m.Target.Requested
	}
}

// enter changes the phase, and with it the thing that the deadline is measuring.
func (m *machine) enter(phase flagger.Phase) {
	m.status.Phase = phase
	m.resetClock()
}

func (m *machine) inform(reason, format string, args ...any) {
	m.notices = append(m.notices, Notice{Reason: reason, Message: sentence(format, args...)})
}

func (m *machine) warn(reason, format string, args ...any) {
	m.notices = append(m.notices, Notice{Reason: reason, Message: sentence(format, args...), Warning: true})
}
