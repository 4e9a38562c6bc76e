package lint

import "serin.dev/serin/internal/workload"

// checkJobs looks at the CronJobs that hooks name, where the files have them.
func (l *linter) checkJobs() {
	for n, hook := range l.canary.Spec.Analysis.Webhooks {
		if !hook.RunsJob() {
			continue
		}
		name, field := hook.Job.CronJobRef.Name, l.canary.Spec.AnalysisPath().Child("webhooks").Index(n).Child("job", "cronJobRef", "name").String()
		source := l.findReferenced(field, workload.CronJobKind.Kind, l.canary.Namespace, name)
		// A CronJob without a schedule is a Kustomize patch.
		if source == nil || !source.Has("spec.schedule") {
			continue
		}
		if cronJob, err := source.Unstructured(l.canary.Namespace); err == nil {
			if err := workload.ReviewCronJob(name, cronJob); err != nil {
				l.report(Error, field, "cannot be run: %v", err)
			}
		}
	}
}
