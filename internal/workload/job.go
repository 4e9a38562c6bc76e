package workload

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
)

// The kinds behind a hook's job.
var (
	JobKind     = batchv1.SchemeGroupVersion.WithKind("Job")
	CronJobKind = batchv1.SchemeGroupVersion.WithKind("CronJob")
)

const (
	// HookLabel is "true" on a CronJob whose owner consents that Canaries run it.
	HookLabel = "serin.dev/hook"
	// ShowOutputAnnotation is "false" on a CronJob whose pods' output must stay out of the Canary's status. They inherit it.
	ShowOutputAnnotation = "serin.dev/show-output"

	// deadlineGrace lets Serin look at the pods of a Job that is late before Kubernetes removes them.
	deadlineGrace = 30 * time.Second
)

// ReviewCronJob says why a hook may not run a CronJob. A nil one is missing or has no label, as only those with it are cached.
func ReviewCronJob(name string, cronJob *unstructured.Unstructured) error {
	switch {
	case cronJob == nil:
		return fmt.Errorf("CronJob %s does not exist, or lacks the label %s=true by which its owner lets Canaries run it", name, HookLabel)
	case cronJob.GetLabels()[HookLabel] != "true":
		return fmt.Errorf("CronJob %s lacks the label %s=true, by which its owner lets Canaries run it", name, HookLabel)
	}
	if suspended, _, _ := unstructured.NestedBool(cronJob.Object, "spec", "suspend"); !suspended {
		return fmt.Errorf("CronJob %s is not suspended, so it is more than a template; set its spec.suspend to true", name)
	}
	return nil
}

// HookJob renders one run of a CronJob's template. It has no owner yet.
func HookJob(canary *flagger.Canary, cronJob *unstructured.Unstructured, run release.Job) *unstructured.Unstructured {
	template, _, _ := unstructured.NestedMap(cronJob.Object, "spec", "jobTemplate")
	from := unstructured.Unstructured{Object: template}
	job := &unstructured.Unstructured{Object: map[string]any{"spec": template["spec"]}}
	job.SetGroupVersionKind(JobKind)
	job.SetNamespace(canary.Namespace)
	job.SetName(run.Name)
	job.SetAnnotations(from.GetAnnotations())
	job.SetLabels(union(from.GetLabels(), RevisionLabels(canary.Name, LabelValue(run.Revision))))

	visit(job.Object, []string{"spec"}, func(spec map[string]any) { boundJob(spec, run.Hook) })
	quiet, variables := cronJob.GetAnnotations()[ShowOutputAnnotation] == "false", jobVariables(canary, run)
	visit(job.Object, []string{"spec", "template"}, func(pod map[string]any) {
		if quiet {
			_ = unstructured.SetNestedField(pod, "false", "metadata", "annotations", ShowOutputAnnotation) // both are maps or absent
		}
		// With OnFailure, Kubernetes deletes the pod that failed, and its last lines with it.
		visit(pod, []string{"spec"}, func(spec map[string]any) { spec["restartPolicy"] = string(corev1.RestartPolicyNever) })
		for _, containers := range []string{"initContainers", "containers"} {
			visit(pod, []string{"spec", containers}, func(container map[string]any) {
				prependVariables(container, variables)
				if !quiet {
					container["terminationMessagePolicy"] = string(corev1.TerminationMessageFallbackToLogsOnError)
				}
			})
		}
	})
	return job
}

// boundJob keeps the template's own limits, where it has any.
func boundJob(spec map[string]any, hook flagger.Webhook) {
	delete(spec, "ttlSecondsAfterFinished") // a Job that went before its result was seen would run again
	// This deadline holds even while the controller is down.
	deadline := int64(hook.JobTimeout().Seconds() + deadlineGrace.Seconds())
	if own, set := spec["activeDeadlineSeconds"].(int64); !set || own > deadline {
		spec["activeDeadlineSeconds"] = deadline
	}
	// Kubernetes' default would give a test that fails six more chances.
	if spec["backoffLimit"] == nil && spec["backoffLimitPerIndex"] == nil {
		spec["backoffLimit"] = int64(max(hook.Retries, 0))
	}
	// A drained or lost node says nothing of the revision, so such a pod is replaced and not counted.
	if spec["podFailurePolicy"] == nil {
		spec["podFailurePolicy"] = map[string]any{"rules": []any{map[string]any{
			"action":          string(batchv1.PodFailurePolicyActionIgnore),
			"onPodConditions": []any{map[string]any{"type": string(corev1.DisruptionTarget), "status": string(corev1.ConditionTrue)}},
		}}}
		delete(spec, "podReplacementPolicy") // only the default goes with such a policy
	}
}

func jobVariables(canary *flagger.Canary, run release.Job) map[string]string {
	variables := map[string]string{
		"SERIN_NAME": canary.Name, "SERIN_NAMESPACE": canary.Namespace, "SERIN_PHASE": string(run.Phase),
		"SERIN_REVISION": run.Revision, "SERIN_IMAGES": strings.Join(run.Images, " "), "SERIN_REASON": run.Reason,
	}
	for key, value := range run.Hook.Metadata {
		variables[flagger.MetadataVariable(key)] = value
	}
	return variables
}

// prependVariables puts them first, so that the container's own can refer to them. One of the same name is only a default.
func prependVariables(container map[string]any, variables map[string]string) {
	var env []any
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		// The kubelet would expand $(NAME), and so copy a Secret's value to where the Canary's author chose.
		env = append(env, map[string]any{"name": name, "value": strings.ReplaceAll(variables[name], "$", "$$")})
	}
	visit(container, []string{"env"}, func(own map[string]any) {
		name, _ := own["name"].(string)
		if _, replaced := variables[name]; !replaced {
			env = append(env, own)
		}
	})
	container["env"] = env
}

// StateOfJob reads a Job's final conditions.
func StateOfJob(job *unstructured.Unstructured) (state release.JobState) {
	visit(job.Object, []string{"status", "conditions"}, func(condition map[string]any) {
		switch reason, _ := condition["reason"].(string); {
		case condition["status"] != string(corev1.ConditionTrue):
		case condition["type"] == string(batchv1.JobComplete):
			state.Complete = true
		case condition["type"] == string(batchv1.JobFailed):
			state.Failure = cmp.Or(reason, "a failure")
		}
	})
	return state
}
