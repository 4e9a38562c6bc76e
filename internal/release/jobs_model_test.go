package release_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

// jobs stands for Kubernetes' Job controller. A Job ends as world.hooks says of its CronJob's name,
// where "unusable" is a CronJob that may not be run, and "forbidden" one whose Jobs the cluster refuses.
type jobs struct {
	all     []*job
	takes   time.Duration
	created []string
	told    func(string)
}

type job struct {
	object  *unstructured.Unstructured
	cronJob string
	endsAt  time.Time
	state   release.JobState
}

func (w *world) tellOfJob(format string, args ...any) {
	if w.jobs.told != nil {
		w.jobs.told(fmt.Sprintf(format, args...))
	}
}

func (w *world) cronJobs() (names []string) {
	for _, hook := range w.canary.Spec.Analysis.Webhooks {
		if hook.RunsJob() {
			names = append(names, hook.Job.CronJobRef.Name)
		}
	}
	return names
}

func (w *world) runJobs() {
	for _, j := range w.jobs.all {
		if j.state != (release.JobState{}) || w.now.Before(j.endsAt) || w.hooks[j.cronJob] == "hangs" {
			continue
		}
		condition := map[string]any{"type": "Complete", "status": "True"}
		if w.hooks[j.cronJob] == "refuses" {
			condition["type"], condition["reason"] = "Failed", "BackoffLimitExceeded"
		}
		j.object.Object["status"] = map[string]any{"conditions": []any{condition}}
		j.state = workload.StateOfJob(j.object)
		w.tellOfJob("Job %s: %s", j.object.GetName(), condition["type"])
	}
}

func (w *world) observeJobs() release.Jobs {
	w.runJobs()
	seen := release.Jobs{Read: true, States: map[string]release.JobState{}, Unusable: map[string]string{}}
	for _, j := range w.jobs.all {
		seen.States[j.object.GetName()] = j.state
	}
	for _, name := range w.cronJobs() {
		if w.hooks[name] == "unusable" {
			seen.Unusable[name] = workload.ReviewCronJob(name, nil).Error()
		}
	}
	return seen
}

func (w *world) showJobs() desired.HookJobs {
	shown := desired.HookJobs{CronJobs: map[string]*unstructured.Unstructured{}}
	for _, j := range w.jobs.all {
		shown.Jobs = append(shown.Jobs, j.object)
	}
	for _, name := range w.cronJobs() {
		if w.hooks[name] != "unusable" {
			pod := map[string]any{"spec": map[string]any{"containers": []any{map[string]any{"image": name}}}}
			shown.CronJobs[name] = object(workload.CronJobKind, name, map[string]any{"jobTemplate": map[string]any{"spec": map[string]any{"template": pod}}})
		}
	}
	return shown
}

func isJob(object desired.Object) bool {
	return object != nil && object.GetObjectKind().GroupVersionKind() == workload.JobKind
}

func (w *world) writeJob(write desired.Write) bool {
	if write.Verb == desired.Delete {
		w.tellOfJob("Job %s is deleted", write.Stored.GetName())
		w.jobs.all = slices.DeleteFunc(w.jobs.all, func(j *job) bool { return j.object == write.Stored })
		return true
	}
	created, _ := write.Wanted.(*unstructured.Unstructured)
	template, _, _ := unstructured.NestedMap(created.Object, "spec", "template")
	pod, err := workload.Template(template).PodSpec()
	if err != nil {
		w.t.Fatalf("%v", err)
	}
	name, container := created.GetName(), pod.Containers[0]
	if w.hooks[container.Image] == "forbidden" {
		return false
	}
	w.laws.hold(4, !slices.Contains(w.jobs.created, name), "Job %s runs twice", name)
	w.laws.hold(4, slices.ContainsFunc(w.status().Jobs, func(run flagger.JobRun) bool { return run.Name == name }), "Job %s runs before status knows of it", name)

	env := map[string]string{}
	for _, variable := range container.Env {
		env[variable.Name] = variable.Value
	}
	w.tellOfJob("Job %s starts: %s", name, []string{env["SERIN_PHASE"], env["SERIN_REVISION"], env["SERIN_REASON"]})
	created.SetUID(types.UID(name))
	created.SetCreationTimestamp(metav1.NewTime(w.now))
	w.jobs.created = append(w.jobs.created, name)
	w.jobs.all = append(w.jobs.all, &job{object: created, cronJob: container.Image, endsAt: w.now.Add(max(w.jobs.takes, time.Second))})
	return true
}

// outputOf answers for a Job's pods, which must still be there.
func (w *world) outputOf(name string) string {
	at := slices.IndexFunc(w.jobs.all, func(j *job) bool { return j.object.GetName() == name })
	if at < 0 || w.jobs.all[at].state.Failure == "" {
		return ""
	}
	return "container test exited with 1: FAIL checkout"
}

// countFailedRounds tells law 11 of the rollout Jobs that have just failed, as each is a failed check.
func (w *world) countFailedRounds(d release.Decision) {
	for _, notice := range d.Notices {
		if notice.Reason == release.ReasonCheckFailed {
			w.laws.unwatchedSince = w.now
		}
	}
}

// doToJobs is the stories' "jobs take 20s" and "jobs listed".
func (s *story) doToJobs(args []string) {
	if args[0] == "take" {
		s.jobs.takes = s.duration(args[1])
		s.jobs.told = func(news string) { fmt.Fprintf(&s.out, "  %s    %s\n", s.clock(), news) }
		return
	}
	var names []string
	for _, j := range s.jobs.all {
		names = append(names, j.object.GetName())
	}
	fmt.Fprintf(&s.out, "  %s    Jobs: %s\n", s.clock(), names)
}

func withJobs(spec flagger.CanarySpec) flagger.CanarySpec {
	for _, kind := range []flagger.HookType{flagger.HookPreRollout, flagger.HookRollout, flagger.HookPostRollout} {
		hook := flagger.Webhook{Name: "job", Type: kind, Timeout: "45s", Job: &flagger.HookJob{CronJobRef: flagger.LocalRef{Name: string(kind) + "-job"}}}
		spec.Analysis.Webhooks = slices.Insert(spec.Analysis.Webhooks, min(2, len(spec.Analysis.Webhooks)), hook)
	}
	return spec
}

func (w *world) expectJobsAtRest() {
	running := slices.ContainsFunc(w.jobs.all, func(j *job) bool { return j.state == release.JobState{} })
	w.laws.hold(7, !running && len(w.jobs.all) <= 6 && len(w.status().Jobs) == 0, "%d Jobs are left, and one runs: %v", len(w.jobs.all), running)
}

func TestLawsHoldWhileHooksRunJobs(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, withJobs(anySpec(t)), rapid.Int32Range(1, 4).Draw(t, "replicas"))
		w.hooks, w.heard = map[string]string{"rollback": "refuses"}, w.countFailedRounds
		w.jobs.takes = rapid.SampledFrom([]time.Duration{time.Second, 8 * time.Second, 35 * time.Second}).Draw(t, "takes")
		w.wait(40 * time.Second)
		w.target.setTemplate("v2")
		for range rapid.IntRange(1, 10).Draw(t, "events") {
			w.wait(time.Duration(rapid.SampledFrom([]int{0, 2, 5, 11, 20, 50}).Draw(t, "seconds")) * time.Second)
			if rapid.IntRange(0, 2).Draw(t, "kind") == 0 {
				w.hooks[rapid.SampledFrom(w.cronJobs()).Draw(t, "job")] = rapid.SampledFrom([]string{"agrees", "refuses", "hangs", "unusable", "forbidden"}).Draw(t, "end")
			} else {
				events[rapid.IntRange(0, len(events)-1).Draw(t, "event")](t, w)
			}
		}
		w.jobs.takes = time.Second
		if mendAndFinish(w); !w.gone {
			w.expectJobsAtRest()
		}
	})
}

func TestACrashAtAnyWriteRunsNoJobTwice(t *testing.T) {
	t.Parallel()
	run := func(crashAfter int) *world {
		w := newWorld(t, withJobs(weighted()), 1)
		w.jobs.takes = 5 * time.Second
		w.wait(time.Minute)
		w.target.setTemplate("v2")
		w.crashAfter = crashAfter
		w.wait(4 * time.Minute)
		w.expectJobsAtRest()
		return w
	}
	for crash := range -run(0).crashAfter + 1 {
		// One before the traffic, one for each of three steps, and one afterwards.
		if w := run(crash); len(w.jobs.created) != 5 || w.status().Stable.ID != "v2" {
			t.Errorf("crash at write %d: the Jobs were %s, and %s", crash, w.jobs.created, w.status().Message)
		}
	}
}
