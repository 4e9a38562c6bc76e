package observe

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

// These are watched only once a hook has a job, and only where they have Serin's labels.
var (
	JobKind     = caches.Kind{GroupVersionKind: workload.JobKind, Keys: belongsTo}
	CronJobKind = caches.Kind{GroupVersionKind: workload.CronJobKind}
)

// observeJobs reads the hooks' Jobs, and the CronJobs that they are made from.
func (o *observation) observeJobs(ctx context.Context) error {
	hasJob := func(hook flagger.Webhook) bool { return hook.RunsJob() }
	if len(o.Canary.Status.Jobs) == 0 && !slices.ContainsFunc(o.Canary.Spec.Analysis.Webhooks, hasJob) {
		return nil
	}
	if ready, err := o.requireKinds(ctx, JobKind, CronJobKind); !ready {
		return err
	}
	labelled, err := o.read.GetAll(ctx, JobKind, workload.LabelValue(o.Canary.Name))
	if err != nil {
		return err
	}
	seen := release.Jobs{Read: true, States: map[string]release.JobState{}, Unusable: map[string]string{}}
	objects := desired.HookJobs{CronJobs: map[string]*unstructured.Unstructured{}}
	for _, job := range labelled {
		if o.Owns(job) {
			seen.States[job.GetName()], objects.Jobs = workload.StateOfJob(job), append(objects.Jobs, job)
		}
	}
	for i, hook := range o.Canary.Spec.Analysis.Webhooks {
		if !hasJob(hook) {
			continue
		}
		name := hook.Job.CronJobRef.Name
		cronJob, err := o.read.Get(ctx, CronJobKind, name)
		if err != nil {
			return err
		}
		if unusable := workload.ReviewCronJob(name, cronJob); unusable != nil {
			seen.Unusable[name] = unusable.Error()
			o.noteUnusableCronJob(i, hook, unusable)
		} else {
			objects.CronJobs[name] = cronJob
		}
	}
	o.seen.Jobs, o.HookJobs = seen, objects
	return nil
}

// noteUnusableCronJob keeps a release from starting that would only fail for want of it.
func (o *observation) noteUnusableCronJob(index int, hook flagger.Webhook, why error) {
	path := o.Canary.Spec.AnalysisPath().Child("webhooks").Index(index).Child("job", "cronJobRef")
	finding := flagger.Finding{Reason: "CronJobUnusable", Field: path.String(), Message: why.Error()}
	o.warnings = append(o.warnings, finding)
	if !o.Canary.Spec.SkipAnalysis && !hook.Is(flagger.HookPostRollout) {
		o.seen.ChecksMissing = cmp.Or(o.seen.ChecksMissing, finding.String())
	}
}
