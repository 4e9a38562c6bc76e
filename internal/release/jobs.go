package release

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// A hook's Job is recorded in status before it is created, and so is its result. It therefore
// outlasts a restart, a pause and an edit of anything but its hook, and never runs twice.

// TopicJobOutput is a look at the pods of a Job that has failed. The question's key is the Job's name.
const TopicJobOutput Topic = "job-output"

// Jobs is what is known of the Jobs of a Canary's hooks.
type Jobs struct {
	// Read is false if they could not be looked at. No run then begins or ends.
	Read bool
	// States are those of the Jobs that exist, by name.
	States map[string]JobState
	// Unusable says, by the name of a CronJob, why it may not be run.
	Unusable map[string]string
}

// JobState is the zero value while a Job runs.
type JobState struct {
	Complete bool
	// Failure is the reason that Kubernetes gives, such as BackoffLimitExceeded.
	Failure string
}

// Job is a Job that should exist.
type Job struct {
	Name string
	Hook flagger.Webhook
	About
}

// runJob returns the result of a hook's Job for one round of a release, or nil while there is none.
func (m *machine) runJob(hook flagger.Webhook, release int64, round string) *Answer {
	s, digest := m.status, digestOfHook(hook)
	at := slices.IndexFunc(s.Jobs, func(run flagger.JobRun) bool {
		return run.Digest == digest && run.Release == release && run.Round == round
	})
	if at < 0 {
		// The hooks of a spec that is unfit have not passed their review.
		if !m.Jobs.Read || m.Unfit || m.deleting {
			return nil
		}
		at, s.Jobs = len(s.Jobs), append(s.Jobs, flagger.JobRun{
			Name: m.jobName(hook, release), Hook: hook.Name, Digest: digest, Release: release, Round: round,
			Deadline: metav1.MicroTime{Time: m.now.Add(hook.JobTimeout())},
		})
	}
	run := &s.Jobs[at]
	switch m.followJob(run, hook); {
	case run.Running():
		return nil
	case run.Passed:
		return &Answer{}
	default:
		return &Answer{Decider: &Decider{Hook: hook, Failure: run.Failure}}
	}
}

// followJob records the result of a run once it has one.
func (m *machine) followJob(run *flagger.JobRun, hook flagger.Webhook) {
	if !run.Running() || !m.Jobs.Read {
		return
	}
	state, exists := m.Jobs.States[run.Name]
	switch unusable := m.Jobs.Unusable[hook.Job.CronJobRef.Name]; {
	case state.Complete:
		run.Passed = true
	case state.Failure != "":
		m.failJob(run, fmt.Sprintf("Job %s ended with %s", run.Name, state.Failure))
	case !exists && unusable != "":
		run.Failure = clip(unusable, findingLength)
	case !m.reached(run.Deadline.Time):
	case !exists:
		run.Failure = fmt.Sprintf("Job %s could not be created within its timeout", run.Name)
	default:
		m.failJob(run, fmt.Sprintf("Job %s did not finish within its timeout", run.Name))
	}
}

// failJob first asks what the Job's pod said, as that goes when the Job does.
func (m *machine) failJob(run *flagger.JobRun, failure string) {
	answer := m.ask(Question{Topic: TopicJobOutput, Key: run.Name})
	if answer == nil {
		return
	}
	if answer.Output != "" {
		failure += ": " + answer.Output
	}
	run.Failure = clip(failure, findingLength)
}

// followJobs drops the runs that no longer count, and returns the Jobs that are still to run. It also follows
// those that this decision did not wait for, so that a timeout holds while a release is paused.
func (m *machine) followJobs() (jobs []Job) {
	var kept []flagger.JobRun
	for _, run := range m.status.Jobs {
		job, counts := m.jobOf(run)
		if !counts {
			continue
		}
		if m.followJob(&run, job.Hook); run.Running() {
			jobs = append(jobs, job)
		}
		kept = append(kept, run)
	}
	m.status.Jobs = kept
	return jobs
}

// jobOf reports false if a run's hook has been edited, or its occasion is over.
func (m *machine) jobOf(run flagger.JobRun) (job Job, counts bool) {
	s, hooks := m.status, m.spec.Analysis.Webhooks
	at := slices.IndexFunc(hooks, func(hook flagger.Webhook) bool { return hook.RunsJob() && digestOfHook(hook) == run.Digest })
	if at < 0 || m.deleting {
		return job, false
	}
	job = Job{Name: run.Name, Hook: hooks[at]}
	if job.Hook.Is(flagger.HookPostRollout) {
		ended := slices.IndexFunc(s.History, func(r flagger.ReleaseRecord) bool { return r.Number == run.Release })
		if ended >= 0 {
			job.About = aboutEnd(s.History[ended])
		}
		return job, ended >= 0 && slices.Contains(s.Unreported, run.Release)
	}
	r := m.release()
	if !m.underWay() || r.Number != run.Release || r.Promotion != "" || s.StalePods || run.Round != m.round() {
		return job, false
	}
	job.About = m.question(Topic(hookType(job.Hook)), run.Round).About
	return job, job.Hook.Is(flagger.HookRollout) || r.Step == 0 && !slices.Contains(r.Opened, openedPreRollout)
}

// runningJobs continues status.message.
func (m *machine) runningJobs() string {
	if at := slices.IndexFunc(m.status.Jobs, func(run flagger.JobRun) bool { return run.Running() }); at >= 0 {
		return sentence(" The hook %s is running Job %s.", m.status.Jobs[at].Hook, m.status.Jobs[at].Name)
	}
	return ""
}

// jobName is new for each run, so that an earlier Job's result is never taken for this one's.
func (m *machine) jobName(hook flagger.Webhook, release int64) string {
	const longestPrefix = 40 // a Job's name becomes a label, and part of its pods' host names
	name := hook.Job.CronJobRef.Name
	return strings.TrimRight(name[:min(len(name), longestPrefix)], ".-") + "-" + digestOf(m.uid, release, digestOfHook(hook), m.now.UnixMicro())
}

func digestOfHook(hook flagger.Webhook) string {
	return digestOf(hookType(hook), hook.Name, hook.Job.CronJobRef.Name, fmt.Sprintf("%q", hook.Metadata))
}

func digestOf(parts ...any) string {
	return fmt.Sprintf("%.5x", sha256.Sum256(fmt.Appendln(nil, parts...)))
}
