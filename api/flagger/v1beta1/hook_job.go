package v1beta1

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	// DefaultJobTimeout leaves time to pull an image and to run a suite of tests.
	DefaultJobTimeout = 10 * time.Minute
	// maxJobHooks bounds status.jobs.
	maxJobHooks = 10
)

// HookJob is a Job that a hook runs in place of a call.
type HookJob struct {
	// The CronJob whose template is run. It must be in this namespace, suspended, and labelled serin.dev/hook=true.
	// Serin sets restartPolicy to Never so that a failed pod stays, removes ttlSecondsAfterFinished, and limits
	// activeDeadlineSeconds to 30s beyond the hook's timeout. A change to the CronJob applies from the next run on.
	CronJobRef LocalRef `json:"cronJobRef"`
}

// JobRun is one run of a hook's Job, for as long as a release depends on it.
type JobRun struct {
	// The Job's name.
	Name string `json:"name"`
	// The hook's name.
	Hook string `json:"hook"`
	// A digest of the hook's type, name, CronJob and metadata. An edit of any of them ends the run.
	Digest string `json:"digest"`
	// The number of the release.
	Release int64 `json:"release"`
	// The round of that release.
	// +optional
	Round string `json:"round,omitempty"`
	// When the hook fails if the Job has not finished.
	Deadline metav1.MicroTime `json:"deadline"`
	// +optional
	Passed bool `json:"passed,omitempty"`
	// Why the hook failed, if it has.
	// +optional
	Failure string `json:"failure,omitempty"`
}

// Running reports whether the run has no result yet.
func (r *JobRun) Running() bool { return !r.Passed && r.Failure == "" }

// RunsJob reports whether the hook has a job, and a type that may have one. Gates and rollback hooks
// may not: they are asked until they agree, so a test would be repeated until it passed by chance.
func (w *Webhook) RunsJob() bool {
	return w.Job != nil && (w.Is(HookPreRollout) || w.Is(HookRollout) || w.Is(HookPostRollout))
}

// JobTimeout is how long the hook's Job may take.
func (w *Webhook) JobTimeout() time.Duration {
	if timeout := w.Timeout.Or(0); timeout > 0 {
		return timeout
	}
	return DefaultJobTimeout
}

var notInVariable = regexp.MustCompile(`[^A-Za-z0-9]`)

// MetadataVariable is the environment variable in which a Job finds a key of its hook's metadata.
// The prefix keeps a Canary from setting one that programs obey, such as LD_PRELOAD.
func MetadataVariable(key string) string {
	return "SERIN_METADATA_" + strings.ToUpper(notInVariable.ReplaceAllString(key, "_"))
}

func (f *Findings) reviewJobCount(path *field.Path, hooks []Webhook) {
	count := 0
	for _, hook := range hooks {
		count += countTrue(hook.Job != nil)
	}
	if count > maxJobHooks {
		f.Refuse(path, "has %d hooks with a job; keep %d at most", count, maxJobHooks)
	}
}

func (f *Findings) reviewJobHook(path *field.Path, hook *Webhook) {
	switch {
	case hook.URL != "":
		f.Refuse(path.Child("job"), "is set beside url; keep one of the two")
	case !hook.RunsJob():
		f.Refuse(path.Child("job"), "fits only a pre-rollout, rollout or post-rollout hook; change the type, or use a url")
	case len(validation.IsDNS1123Subdomain(hook.Job.CronJobRef.Name)) > 0:
		f.Refuse(path.Child("job", "cronJobRef", "name"), "is not the name of an object; name a CronJob in this namespace")
	}
	f.warnIfSet(path.Child("headersFrom"), hook.HeadersFrom != nil, "on a hook that runs a Job")
	f.warnIfSet(path.Child("disableTLS"), hook.DisableTLS, "on a hook that runs a Job")

	keyOf := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(hook.Metadata)) {
		variable := MetadataVariable(key)
		if other, taken := keyOf[variable]; taken {
			f.Refuse(path.Child("metadata"), "has the keys %.60q and %.60q, which give the Job the same variable; rename one", other, key)
			return
		}
		keyOf[variable] = key
	}
}
