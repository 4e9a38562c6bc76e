package release

import (
	"fmt"
	"slices"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// About is what a hook is told of a release.
type About struct {
	Phase    flagger.Phase
	Revision string
	Images   []string
	// Reason and Message say why the release ended, if it has.
	Reason, Message string
}

func aboutEnd(record flagger.ReleaseRecord) About {
	about := About{Phase: flagger.PhaseFailed, Revision: record.Revision.ID, Images: record.Revision.Images, Reason: record.Reason, Message: record.Message}
	if record.Outcome == flagger.OutcomePromoted {
		about.Phase = flagger.PhaseSucceeded
	}
	return about
}

// askHooks goes through a question's hooks in order, up to the first that decides. The calls between
// two Jobs are one question. It returns nil while a call or a Job has no result.
func (m *machine) askHooks(q Question, release int64, round string) *Answer {
	answer, rest := &Answer{}, q.Hooks
	for len(rest) > 0 && answer != nil && answer.Decider == nil {
		if rest[0].RunsJob() {
			answer, rest = m.runJob(rest[0], release, round), rest[1:]
			continue
		}
		calls := q
		if calls.Hooks = rest; len(rest) < len(q.Hooks) {
			calls.Key += fmt.Sprint("/from-", len(q.Hooks)-len(rest))
		}
		if next := slices.IndexFunc(rest, func(hook flagger.Webhook) bool { return hook.RunsJob() }); next >= 0 {
			calls.Hooks = rest[:next]
		}
		answer, rest = m.ask(calls), rest[len(calls.Hooks):]
	}
	return answer
}
