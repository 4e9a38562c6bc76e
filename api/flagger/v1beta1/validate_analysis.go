package v1beta1

import (
	"net/url"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// maxIterations keeps a typo from compiling to a list of steps that fills the controller's memory.
const maxIterations = 10000

func (f *Findings) reviewAnalysis(path *field.Path, s *CanarySpec) {
	analysis := &s.Analysis
	f.reviewAnalysisForm(path, analysis)
	f.reviewKeptPod(path.Child("keepFailedPod"), s)
	f.wantPercentage(path.Child("primaryReadyThreshold"), analysis.PrimaryReadyThreshold)
	f.wantPercentage(path.Child("canaryReadyThreshold"), analysis.CanaryReadyThreshold)

	// The kubernetes provider has steps of its own.
	if !analysis.hasSteps() && !s.SkipAnalysis && s.ShiftsTraffic() {
		f.Refuse(path, "has no steps; set stepWeight, stepWeights or iterations above 0, list steps, inherit them from a CanaryPolicy, or set skipAnalysis")
	}

	var sense Findings
	sense.reviewSteps(path, analysis, s.ShiftsTraffic())
	for i := range analysis.Metrics {
		sense.reviewMetricSense(path.Child("metrics").Index(i), &analysis.Metrics[i])
	}
	if !s.SkipAnalysis {
		f.Add(sense)
		return
	}
	for _, refusal := range sense.Refusals {
		f.WarnWhileSkipped(refusal)
	}
}

func (f *Findings) reviewKeptPod(path *field.Path, s *CanarySpec) {
	f.needLengthOrZero(path, s.Analysis.KeepFailedPod)
	if why := s.whyNoPodIsKept(); why != "" && s.Analysis.KeepFailedPod.Or(0) > 0 {
		f.Refuse(path, "cannot be honoured, as %s; remove it", why)
	}
}

func (s *CanarySpec) whyNoPodIsKept() string {
	switch {
	case s.TargetRef.Kind != "Deployment":
		return "only a Deployment can be scaled to one pod"
	case s.SplitsByReplicas():
		return "every pod of this app gets traffic or work"
	case s.AutoscalerRef != nil && s.AutoscalerRef.Kind == "ScaledObject" && !s.InPlace():
		return "KEDA keeps a paused Deployment at no pods"
	default:
		return ""
	}
}

// KeepsFailedPod is for how long a rollback leaves a pod running. It is 0 wherever that pod could get traffic.
func (s *CanarySpec) KeepsFailedPod() time.Duration {
	if s.whyNoPodIsKept() != "" {
		return 0
	}
	return max(s.Analysis.KeepFailedPod.Or(0), 0)
}

func (a *CanaryAnalysis) hasSteps() bool {
	return len(a.Steps) > 0 || a.Iterations > 0 || len(a.StepWeights) > 0 || a.StepWeight > 0
}

// reviewAnalysisForm holds the rules that apply even with skipAnalysis.
func (f *Findings) reviewAnalysisForm(path *field.Path, analysis *CanaryAnalysis) {
	f.needDuration(path.Child("interval"), analysis.Interval, "1m")
	f.needShortList(path.Child("stepWeights"), len(analysis.StepWeights), maxListLength)
	f.needShortList(path.Child("metrics"), len(analysis.Metrics), maxListLength)
	f.needShortList(path.Child("webhooks"), len(analysis.Webhooks), maxListLength)
	for i, match := range analysis.Match {
		f.reviewAnalysisMatch(path.Child("match").Index(i), match)
	}
	for i := range analysis.Steps {
		f.reviewStep(path.Child("steps").Index(i), &analysis.Steps[i])
	}
	for i := range analysis.Metrics {
		f.needDuration(path.Child("metrics").Index(i).Child("interval"), analysis.Metrics[i].goInterval(), "1m")
	}
	f.reviewComparison(path.Child("comparison"), analysis)
	f.reviewSeries(path.Child("series"), analysis.Series)
	f.reviewJobCount(path.Child("webhooks"), analysis.Webhooks)
	for i := range analysis.Webhooks {
		f.reviewWebhook(path.Child("webhooks").Index(i), &analysis.Webhooks[i])
	}
	for i, alert := range analysis.Alerts {
		f.needChoice(path.Child("alerts").Index(i).Child("severity"), string(alert.Severity), "info", "warn", "error")
	}
	if analysis.SessionAffinity != nil {
		f.reviewAffinity(path.Child("sessionAffinity"), analysis.SessionAffinity)
	}
}

func (f *Findings) reviewWebhook(path *field.Path, hook *Webhook) {
	f.needChoice(path.Child("type"), string(hook.Type), "confirm-rollout", "pre-rollout", "rollout",
		"confirm-traffic-increase", "confirm-promotion", "post-rollout", "rollback", "event")
	timeout := "10s"
	if hook.Job != nil {
		timeout = "10m"
	}
	f.needDuration(path.Child("timeout"), hook.Timeout, timeout)
	f.needExactDuration(path.Child("deadline"), hook.Deadline)
	f.warnIfSet(path.Child("deadline"), hook.Deadline != "" && !hook.Type.IsGate(), "on a hook that is not a confirm gate")
	if hook.HeadersFrom != nil {
		f.needName(path.Child("headersFrom"), hook.HeadersFrom.Name)
	}
	if hook.Job != nil {
		f.reviewJobHook(path, hook)
	} else if parsed, err := url.Parse(hook.URL); err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		// Only a warning, because a release gets by without the hooks that merely report.
		f.Warn(path.Child("url"), "is not an http or https URL, so every call to it fails")
	}
	if hook.Retries < 0 {
		f.Warn(path.Child("retries"), "is negative, so a failed call is not repeated")
	}
}

func (f *Findings) reviewAffinity(path *field.Path, affinity *SessionAffinity) {
	switch affinity.CookieName {
	case "":
		f.Refuse(path.Child("cookieName"), "is empty; name the cookie")
	case affinity.PrimaryCookieName:
		f.Refuse(path.Child("primaryCookieName"), "is the same as cookieName; give the two cookies different names")
	}
	f.needChoice(path.Child("sameSite"), affinity.SameSite, "Strict", "Lax", "None")
}

func (f *Findings) reviewSteps(path *field.Path, analysis *CanaryAnalysis, shifts bool) {
	switch {
	case len(analysis.Steps) > 0:
		f.warnOfReplacedSettings(path, analysis)
	case !shifts:
		f.warnOfIdleWeights(path, analysis, "with the kubernetes provider, which shifts no traffic without service.splitByReplicas")
	case analysis.Iterations > 0:
		f.warnOfIdleWeights(path, analysis, "while iterations is set")
	case len(analysis.StepWeights) > 0:
		f.reviewStepWeights(path, analysis)
	case analysis.StepWeight > 0:
		f.reviewStepWeight(path, analysis)
	}
	if analysis.Iterations > maxIterations {
		f.Refuse(path.Child("iterations"), "is above %d; use fewer rounds with a longer interval", maxIterations)
	}
	if analysis.Threshold < 0 {
		f.Warn(path.Child("threshold"), "is negative, so 1 is used")
	}
	if weight := analysis.StepWeightPromotion; weight < 0 || weight > 100 {
		f.Warn(path.Child("stepWeightPromotion"), "is not a percentage, so traffic returns to the primary all at once")
	}
	f.reviewMirroring(path, analysis)
}

func (f *Findings) reviewMirroring(path *field.Path, analysis *CanaryAnalysis) {
	f.warnIfSet(path.Child("mirror"), analysis.Mirror && len(analysis.Match) > 0, "while match is set")
	switch weight := analysis.MirrorWeight; {
	case weight != 0 && !analysis.Mirror:
		f.Warn(path.Child("mirrorWeight"), "has no effect unless mirror is true")
	case weight < 0 || weight > 100:
		f.Warn(path.Child("mirrorWeight"), "is not a percentage, so every request is copied")
	}
}

func (f *Findings) reviewStepWeight(path *field.Path, analysis *CanaryAnalysis) {
	highest := int32(100)
	switch limit := analysis.MaxWeight; {
	case limit > 100:
		f.Refuse(path.Child("maxWeight"), "is above 100, which no release can reach; use 100 or less")
	case limit < 0:
		f.Warn(path.Child("maxWeight"), "is negative, so 100 is used")
	case limit > 0:
		highest = limit
	}
	if analysis.StepWeight > highest {
		f.Warn(path.Child("stepWeight"), "is above the maximum weight, so the only step is %d%%", highest)
	}
}

func (f *Findings) reviewStepWeights(path *field.Path, analysis *CanaryAnalysis) {
	f.warnIfSet(path.Child("stepWeight"), analysis.StepWeight != 0, "while stepWeights is set")
	f.warnIfSet(path.Child("maxWeight"), analysis.MaxWeight != 0, "while stepWeights is set")
	path, weights := path.Child("stepWeights"), analysis.StepWeights
	switch {
	case slices.Min(weights) <= 0:
		f.Refuse(path, "has a weight of 0 or less; remove it")
	case !slices.IsSorted(weights):
		f.Refuse(path, "has a weight below the one before it; list them in rising order")
	case slices.Max(weights) > 100:
		f.Warn(path, "goes above 100, so the last step is 100%%")
	case len(slices.Compact(slices.Clone(weights))) < len(weights):
		f.Warn(path, "repeats a weight, which makes only one step")
	}
}

func (f *Findings) warnOfIdleWeights(path *field.Path, analysis *CanaryAnalysis, when string) {
	f.warnIfSet(path.Child("stepWeight"), analysis.StepWeight != 0, when)
	f.warnIfSet(path.Child("maxWeight"), analysis.MaxWeight != 0, when)
	f.warnIfSet(path.Child("stepWeights"), len(analysis.StepWeights) > 0, when)
	f.warnIfSet(path.Child("sessionAffinity"), analysis.SessionAffinity != nil, when)
}

func (f *Findings) warnIfSet(path *field.Path, set bool, when string) {
	if set {
		f.Warn(path, "has no effect %s", when)
	}
}

func (f *Findings) wantPercentage(path *field.Path, value *int32) {
	if value != nil && (*value < 0 || *value > 100) {
		f.Warn(path, "is not a percentage, so %d is used", min(max(*value, 0), 100))
	}
}
