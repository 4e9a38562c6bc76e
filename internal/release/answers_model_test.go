package release_test

import (
	"slices"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// answer stands for the metric providers and the webhooks.
func (w *world) answer() {
	for _, q := range w.asked {
		if slices.ContainsFunc(w.answers, func(a release.Answer) bool { return a.Topic == q.Topic && a.Key == q.Key }) {
			continue
		}
		answer := release.Answer{Topic: q.Topic, Key: q.Key, At: w.now.Add(w.clockError)}
		switch {
		case q.Topic == release.TopicChecks:
			answer.Measurements, w.laws.unwatchedSince = w.measure(), w.now
		case q.Topic == release.TopicPods:
			answer.Pods = release.PodReport{Canary: w.canaryPods().crashes(), Primary: w.primary.crashes(), Problem: w.podsProblem}
		case q.Topic == release.TopicComparison:
			answer.Readings = w.count(w.status().Comparison.Results)
		case q.Topic == release.TopicGlance:
			answer.Readings = w.count(w.status().Comparison.Results[:1])
		case q.Topic == release.TopicWatch:
			answer.Readings = w.count(w.status().Watch.Results)
		case q.Topic == release.TopicExamination:
			answer.Measurements = w.measure()
		case q.Topic == release.TopicJobOutput:
			answer.Output = w.outputOf(q.Key)
		case !w.callHooks(q, &answer):
			continue
		}
		w.answers = append(w.answers, answer)
	}
}

func (w *world) measure() []flagger.Measurement {
	message := map[flagger.CheckOutcome]string{
		flagger.CheckPassed: "is fine", flagger.CheckFailed: "is too low", flagger.CheckNoData: "has no data", flagger.CheckError: "could not be read",
	}[w.outcome]
	var results []flagger.Measurement
	if r := w.status().Release; w.sides.flooded && r != nil && r.WithdrawnSince != nil {
		return []flagger.Measurement{{Name: "success", Outcome: flagger.CheckPassed}}
	}
	for _, metric := range w.canary.Spec.Analysis.Metrics {
		results = append(results, flagger.Measurement{Name: metric.Name, Outcome: w.outcome, Message: message})
		if w.staleData {
			results[len(results)-1] = flagger.Measurement{Name: metric.Name, Outcome: flagger.CheckNoData, Reason: flagger.ReasonNoFreshData, Message: "has only older data"}
		}
		if w.sides.bothFail && w.outcome == flagger.CheckFailed {
			results[len(results)-1].PrimaryValue = new(0.0)
			results[len(results)-1].Message += ", and so is the primary"
		}
	}
	return results
}

// callHooks reports false while a hook hangs.
func (w *world) callHooks(q release.Question, answer *release.Answer) bool {
	for _, hook := range q.Hooks {
		if w.hooks[hook.Name] == "hangs" {
			return false
		}
		w.called(hook, q)
		if refuses := w.hooks[hook.Name] == "refuses"; refuses != hook.Is(flagger.HookRollback) {
			answer.Decider = &release.Decider{Hook: hook, Failure: "it answered 403"}
			if hook.Is(flagger.HookRollout) {
				w.laws.unwatchedSince = w.now // that is a failed check
			}
			break
		}
	}
	return true
}

func (w *world) dropAnswers() {
	w.answers = slices.DeleteFunc(w.answers, func(a release.Answer) bool {
		return !slices.ContainsFunc(w.asked, func(q release.Question) bool { return a.Topic == q.Topic && a.Key == q.Key && a.At.After(q.After) })
	})
}
