package v1beta1

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// maxListLength bounds the lists that the schema's rules walk, to keep their cost in budget.
const maxListLength = 1000

// Validate reviews everything in a spec that does not depend on a router or on the cluster. It
// repeats the schema's rules only for Flagger's fields, which may have been stored under Flagger's
// looser schema. The provider's name is left to the caller, who should call Normalize and fill in
// the default provider first: the kubernetes provider needs no strategy.
func (s *CanarySpec) Validate() Findings {
	var f Findings
	spec := field.NewPath("spec")
	f.reviewReferences(spec, s)
	f.reviewKnative(spec, s)
	f.reviewMode(spec, s)
	if !s.TargetsKnative() {
		f.reviewServices(spec, s)
	}
	f.reviewRoute(spec.Child("service"), &s.Service)
	f.reviewAnalysis(s.AnalysisPath(), s)
	f.warnIfSet(spec.Child("canaryAnalysis"), s.CanaryAnalysis != nil, "while analysis is set; remove it")
	if s.ProgressDeadlineSeconds != nil && *s.ProgressDeadlineSeconds <= 0 {
		f.Warn(spec.Child("progressDeadlineSeconds"), "is 0 or less, so %.0f is used", DefaultProgressDeadline.Seconds())
	}
	return f
}

func (f *Findings) reviewReferences(spec *field.Path, s *CanarySpec) {
	f.needRef(spec.Child("targetRef"), s.TargetRef.Kind, s.TargetRef.Name, "Deployment", "StatefulSet", "DaemonSet", "Service")
	f.needRoomForPrimary(spec.Child("targetRef"), s.TargetRef.Name)
	if ref := s.IngressRef; ref != nil {
		f.needKind(spec.Child("ingressRef"), ref.Kind, "Ingress")
	}
	if ref := s.RouteRef; ref != nil {
		f.needKind(spec.Child("routeRef"), ref.Kind, "ApisixRoute")
	}
	if ref := s.UpstreamRef; ref != nil {
		f.needKind(spec.Child("upstreamRef"), ref.Kind, "Upstream")
	}
	if s.AutoscalerRef != nil {
		f.reviewAutoscaler(spec.Child("autoscalerRef"), s.AutoscalerRef)
	}
}

func (f *Findings) reviewAutoscaler(path *field.Path, ref *AutoscalerRef) {
	f.needRef(path, ref.Kind, ref.Name, "HorizontalPodAutoscaler", "ScaledObject")
	f.needRoomForPrimary(path, ref.Name)
	if len(ref.PrimaryScalerQueries) > 0 && ref.Kind != "ScaledObject" {
		f.Warn(path.Child("primaryScalerQueries"), "has no effect unless the autoscaler is a ScaledObject")
	}
	if ref.PrimaryScalerReplicas == nil {
		return
	}
	path = path.Child("primaryScalerReplicas")
	fewest, most := ref.PrimaryScalerReplicas.MinReplicas, ref.PrimaryScalerReplicas.MaxReplicas
	switch {
	case fewest != nil && *fewest < 1:
		f.Refuse(path.Child("minReplicas"), "is below 1; use 1 or more")
	case most != nil && *most < 1:
		f.Refuse(path.Child("maxReplicas"), "is below 1; use 1 or more")
	case fewest != nil && most != nil && *fewest > *most:
		f.Refuse(path.Child("minReplicas"), "is above maxReplicas; lower it, or raise maxReplicas")
	}
}

func (f *Findings) reviewMode(spec *field.Path, s *CanarySpec) {
	if !s.InPlace() {
		return
	}
	if s.Partitioned() {
		f.reviewStatefulSet(spec, s)
	} else if s.TargetRef.Kind != "Deployment" {
		f.Refuse(spec.Child("mode"), "is InPlace, which only a Deployment or a StatefulSet can be released in; remove it")
	}
	f.warnIfSet(spec.Child("autoscalerRef"), s.AutoscalerRef != nil, "in place, where the target keeps its autoscaler")
}

// reviewStatefulSet refuses what needs more pods than the set has, as each of the canary's takes a stable one's place.
func (f *Findings) reviewStatefulSet(spec *field.Path, s *CanarySpec) {
	a, path := &s.Analysis, s.AnalysisPath()
	if s.Mode == ModeCopy {
		f.Refuse(spec.Child("mode"), "is Copy, but a copy of a StatefulSet would start without its volumes; remove it")
	}
	const noSpare = "needs pods beside the stable ones, which a StatefulSet does not have; remove it"
	if a.Mirror {
		f.Refuse(path.Child("mirror"), noSpare)
	}
	if at := slices.IndexFunc(a.Steps, func(step AnalysisStep) bool { return step.Mirror > 0 }); at >= 0 {
		f.Refuse(path.Child("steps").Index(at).Child("mirror"), noSpare)
	}
	if a.SessionAffinity != nil && a.SessionAffinity.PrimaryCookieName == "" {
		f.Refuse(path.Child("sessionAffinity"), "would move all returning users to a StatefulSet's few canary pods; set primaryCookieName, or remove it")
	}
	f.warnIfSet(path.Child("stepWeightPromotion"), a.StepWeightPromotion != 0, "on a StatefulSet, whose pods all serve during a promotion")
	f.warnIfSet(spec.Child("revertOnDeletion"), s.RevertOnDeletion != nil && !*s.RevertOnDeletion, "on a StatefulSet, whose canary pods are always replaced")
}

func (f *Findings) reviewKnative(spec *field.Path, s *CanarySpec) {
	if !s.TargetsKnative() {
		if s.Provider == "knative" {
			f.Refuse(spec.Child("targetRef"), "is not a Knative Service; name a serving.knative.dev/v1 Service, or use another provider")
		}
		return
	}
	if s.Provider != "knative" {
		f.Refuse(spec.Child("provider"), "does not fit a Knative Service; set it to knative")
	}
	if s.AutoscalerRef != nil {
		f.Refuse(spec.Child("autoscalerRef"), "cannot apply to a Knative Service, which scales itself; remove it")
	}
}

func (f *Findings) needRef(path *field.Path, kind, name string, kinds ...string) {
	f.needKind(path, kind, kinds...)
	f.needName(path, name)
}

func (f *Findings) needKind(ref *field.Path, kind string, kinds ...string) {
	if !slices.Contains(kinds, kind) {
		f.Refuse(ref.Child("kind"), "is not a kind that fits here; use %s", alternatives(kinds))
	}
}

func (f *Findings) needName(ref *field.Path, name string) {
	if name == "" {
		f.Refuse(ref.Child("name"), "is empty; name the object")
	}
}

func (f *Findings) needRoomForPrimary(ref *field.Path, name string) {
	if room := validation.DNS1123SubdomainMaxLength - len("-primary"); len(name) > room {
		f.Refuse(ref.Child("name"), "leaves no room for -primary in the copy's name; use up to %d characters", room)
	}
}

// needChoice accepts the empty value, which is a field that was left out.
func (f *Findings) needChoice(path *field.Path, value string, choices ...string) {
	if value != "" && !slices.Contains(choices, value) {
		f.Refuse(path, "is not a known value; use %s", alternatives(choices))
	}
}

func (f *Findings) needShortList(path *field.Path, length, limit int) {
	if length > limit {
		f.Refuse(path, "has %d entries; keep %d at most", length, limit)
	}
}

// durationForm is the schema's expression: a Go duration, or anything that begins like one in
// the way that Flagger's schema asks.
var durationForm = regexp.MustCompile(`^[0-9]+[ms]|^(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|ms|s|m|h))*$`)

const maxDurationLength = 64

func (f *Findings) needDuration(path *field.Path, d Duration, fallback string) {
	switch {
	case len(d) > maxDurationLength || !durationForm.MatchString(string(d)):
		f.Refuse(path, "is not a duration; write one such as 30s, 1.5m or 1h")
	case d != "" && d.Or(-1) < 0:
		f.Warn(path, "does not parse, so %s is used; write a duration such as 30s, 1.5m or 1h", fallback)
	}
}

// alternatives joins words as in "a, b or c".
func alternatives(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// countTrue counts how many of a set of exclusive fields are in use.
func countTrue(conditions ...bool) int {
	count := 0
	for _, holds := range conditions {
		if holds {
			count++
		}
	}
	return count
}
