package release

import (
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// stepLimit is how many steps status keeps.
const stepLimit = 100

// Record describes a step by its number, counting from 1.
func (p Plan) Record(number int32) flagger.StepRecord {
	step, _ := p.step(number)
	return flagger.StepRecord{
		Number: number, Weight: step.Traffic.Weight, Matched: len(step.Traffic.Match) > 0, Mirror: step.Traffic.Mirror,
		Seconds: int64(step.Duration / time.Second), Approval: step.Approval,
	}
}

// Ahead lists the steps that a release has yet to begin.
func (p Plan) Ahead(r *flagger.Release) []flagger.StepRecord {
	var steps []flagger.StepRecord
	next, more := p.After(r.Step, r.Wanted)
	if r.Promotion != "" {
		next, more = r.Step+1, true // the wanted traffic is no longer the step's
	}
	for ; more && int(next) <= len(p.Steps); next++ {
		steps = append(steps, p.Record(next))
	}
	return steps
}

// StepsTaken are those of status.release, the present one included. Until its first, status has an earlier release's.
func StepsTaken(s *flagger.CanaryStatus) []flagger.StepRecord {
	if s.Release.Step == 0 {
		return nil
	}
	return s.Steps
}

// recordStep comes before the release moves to the step.
func (m *machine) recordStep(plan Plan, number int32) {
	m.status.Steps = latest(append(StepsTaken(m.status), plan.Record(number)), stepLimit)
}

// recordStepsNotReached keeps the rest of the plan, which a later edit of the spec would hide.
func (m *machine) recordStepsNotReached() {
	s, r := m.status, m.release()
	s.Steps = StepsTaken(s)
	if r.Undo != nil || r.Promotion != "" && !m.skipsAnalysis() {
		return
	}
	ahead := Compile(m.spec, m.settings).Ahead(r)
	for _, step := range ahead[:min(len(ahead), max(stepLimit-len(s.Steps), 0))] {
		step.NotReached = true
		s.Steps = append(s.Steps, step)
	}
}
