package release

import (
	"fmt"
	"slices"
	"time"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release/compare"
)

// Topic is what a question is about: the type of some webhooks, or one of those below.
type Topic string

// TopicChecks is a round of the analysis's metrics.
const TopicChecks Topic = "checks"

// Question is work that can take long, and so is done apart from the decision.
type Question struct {
	Topic Topic
	// Key tells one occasion from the next. An answer counts for its topic and key alone.
	Key string
	// Hooks are the webhooks to call, in order, and About is what they are told.
	Hooks []flagger.Webhook
	About
	// CanaryPods and PrimaryPods are the selectors for TopicPods.
	CanaryPods, PrimaryPods string
	// Probes are the target's, for the topics that read series.
	Probes []Probe
	// After makes an answer that came no later than this out of date.
	After time.Time
}

// Answer is the result of a question.
type Answer struct {
	Topic Topic
	Key   string
	At    time.Time

	// Measurements answer TopicChecks, one for each metric, and TopicExamination.
	Measurements []flagger.Measurement
	// Readings answer TopicComparison, TopicGlance and TopicWatch, one for each test.
	Readings []compare.Reading
	// Series are those that either was read from.
	Series *flagger.SeriesStatus
	// Damage is set if either found failures.
	Damage *flagger.Damage
	// Pods answers TopicPods.
	Pods PodReport
	// Output answers TopicJobOutput, in words that are fit for status.
	Output string
	// Decider is set if a webhook cut the calls short: by failing, or for rollback by succeeding.
	Decider *Decider
}

// Decider is the webhook that decided a question.
type Decider struct {
	Hook flagger.Webhook
	// Failure is why it failed, in words that are fit for status.
	Failure string
}

func (d *Decider) String() string {
	return fmt.Sprintf("the %s webhook %s failed: %s", hookType(d.Hook), d.Hook.Name, d.Failure)
}

func hookType(hook flagger.Webhook) flagger.HookType {
	if hook.Is(flagger.HookRollout) {
		return flagger.HookRollout
	}
	return hook.Type
}

// question is about the revision at hand, and holds for one spec only.
func (m *machine) question(topic Topic, occasion string) Question {
	q := Question{Topic: topic, Hooks: m.spec.Analysis.Hooks(flagger.HookType(topic))}
	q.Phase, q.Revision, q.Images = m.status.Phase, m.Target.Revision.ID, m.Target.Revision.Images
	if m.underWay() {
		q.Revision, q.Images = m.release().Candidate.ID, m.release().Candidate.Images
		if topic != Topic(flagger.HookRollback) {
			q.Phase = flagger.PhaseProgressing // what Flagger sends, in WaitingPromotion too
		}
	}
	q.Key = fmt.Sprintf("%d/%s/%s/%d", m.releaseNumber(), q.Revision, occasion, m.generation)
	return q
}

// askWithProbes is ask for a topic that reads the workloads' series.
func (m *machine) askWithProbes(topic Topic, occasion string) *Answer {
	q := m.question(topic, occasion)
	q.Probes = m.Probes
	return m.ask(q)
}

// askPrometheus also keeps what the answer has found out about the release.
func (m *machine) askPrometheus(topic Topic, occasion string) *Answer {
	answer := m.askWithProbes(topic, occasion)
	if answer != nil {
		m.keepEvidence(answer)
	}
	return answer
}

func (m *machine) keepEvidence(answer *Answer) {
	if answer.Series != nil {
		m.status.Series = answer.Series.DeepCopy()
	}
	if answer.Damage != nil {
		m.release().Damage = *answer.Damage.DeepCopy()
	}
}

// ask returns the answer to a question, or nil while there is none.
func (m *machine) ask(q Question) *Answer {
	m.questions = slices.DeleteFunc(m.questions, func(other Question) bool { return other.Topic == q.Topic && other.Key == q.Key })
	m.questions = append(m.questions, q)
	for i, answer := range m.answers {
		if answer.Topic == q.Topic && answer.Key == q.Key && answer.At.After(q.After) {
			return &m.answers[i]
		}
	}
	return nil
}

// callHooks asks the webhooks of a type. Where there are none, nobody objects.
func (m *machine) callHooks(kind flagger.HookType, occasion string) *Answer {
	if len(m.spec.Analysis.Hooks(kind)) == 0 {
		return &Answer{}
	}
	return m.askHooks(m.question(Topic(kind), occasion), m.releaseNumber(), occasion)
}

// askAgain repeats a question one interval after its answer. That costs no write of status.
func (m *machine) askAgain(kind flagger.HookType, occasion string, answer *Answer) {
	if answer.Topic != "" && m.reached(answer.At.Add(m.interval())) {
		q := m.question(Topic(kind), occasion)
		q.After = answer.At
		m.ask(q)
	}
}
