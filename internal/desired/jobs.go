package desired

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

// keptJobs is how many Jobs that passed, and how many that failed, stay for people to read their logs.
const keptJobs = 3

// HookJobs are the objects behind the hooks that run Jobs.
type HookJobs struct {
	// CronJobs are those that may be run, by name.
	CronJobs map[string]*unstructured.Unstructured
	// Jobs are the Canary's own.
	Jobs []*unstructured.Unstructured
}

// writeJobs creates the Jobs that status waits for, stops those that it no longer does, and removes the oldest.
func (p *planner) writeJobs() {
	for _, run := range p.want.Jobs {
		cronJob := p.HookJobs.CronJobs[run.Hook.Job.CronJobRef.Name]
		if cronJob != nil && !slices.ContainsFunc(p.HookJobs.Jobs, func(job *unstructured.Unstructured) bool { return job.GetName() == run.Name }) {
			job := workload.HookJob(p.Canary, cronJob, run)
			p.setOwner(job)
			p.add(Write{Verb: Create, Wanted: job})
		}
	}

	newestFirst := slices.SortedFunc(slices.Values(p.HookJobs.Jobs), func(a, b *unstructured.Unstructured) int {
		return cmp.Or(b.GetCreationTimestamp().Compare(a.GetCreationTimestamp().Time), cmp.Compare(a.GetName(), b.GetName()))
	})
	finished := map[bool]int{}
	for _, job := range newestFirst {
		if job.GetDeletionTimestamp() != nil || slices.ContainsFunc(p.want.Jobs, func(run release.Job) bool { return run.Name == job.GetName() }) {
			continue
		}
		if state := workload.StateOfJob(job); state != (release.JobState{}) && finished[state.Complete] < keptJobs {
			finished[state.Complete]++
		} else {
			p.add(Write{Verb: Delete, Stored: job})
		}
	}
}
