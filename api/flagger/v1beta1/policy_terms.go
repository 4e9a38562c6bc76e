package v1beta1

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// longestRequiredInterval keeps a canary from serving all traffic while its first check never comes.
const longestRequiredInterval = time.Hour

// stepFields shape a release together, so they all come from the first analysis that has steps, or from one before it.
var stepFields = []string{"iterations", "stepWeight", "maxWeight", "stepWeights", "steps", "match", "mirror", "mirrorWeight"}

// InForce is the Canary with the spec that the controller goes by, as far as its status tells.
func (c *Canary) InForce() *Canary {
	resolved := c.DeepCopy()
	if resolved.Spec.Normalize(); c.Status.Policy != nil {
		resolved.Spec.ApplyTerms(c.Status.Policy.Terms)
	}
	return resolved
}

// ApplyTerms gives a normalized spec the policies' defaults and requirements. The warnings tell what of its own is overruled.
func (s *CanarySpec) ApplyTerms(terms []NamedTerms) (origins []Origin, findings Findings) {
	for _, policy := range terms {
		if len(policy.Required.Metrics) > 0 {
			s.leaveSourcesTo(policy.Name, &findings)
		}
	}
	for _, policy := range terms {
		for _, path := range s.inherit(policy.Defaults.DeepCopy()) {
			origins = append(origins, Origin{Field: path.String(), Policy: policy.Name})
		}
	}
	for _, policy := range terms {
		for _, path := range s.require(policy.Name, policy.Required.DeepCopy(), &findings) {
			origins = append(origins, Origin{Field: path.String(), Policy: policy.Name, Required: true})
		}
	}
	return origins, findings
}

// leaveSourcesTo drops the fields by which a Canary could make a required check read something else.
func (s *CanarySpec) leaveSourcesTo(policy string, findings *Findings) {
	why := fmt.Sprintf("as CanaryPolicy %s requires checks; have a policy set it in defaults", policy)
	findings.warnIfSet(field.NewPath("spec", "metricsServer"), s.MetricsServer != "", why)
	findings.warnIfSet(s.AnalysisPath().Child("series"), s.Analysis.Series != nil, why)
	s.MetricsServer, s.Analysis.Series = "", nil
}

// inherit returns the fields that it has filled in.
func (s *CanarySpec) inherit(defaults *PolicyDefaults) (filled []*field.Path) {
	if s.MetricsServer == "" && defaults.MetricsServer != "" {
		s.MetricsServer, filled = defaults.MetricsServer, append(filled, field.NewPath("spec", "metricsServer"))
	}
	if s.ProgressDeadlineSeconds == nil && defaults.ProgressDeadlineSeconds != nil {
		s.ProgressDeadlineSeconds, filled = defaults.ProgressDeadlineSeconds, append(filled, field.NewPath("spec", "progressDeadlineSeconds"))
	}
	hasSteps := s.Analysis.hasSteps()
	own, theirs := reflect.ValueOf(&s.Analysis).Elem(), reflect.ValueOf(defaults.Analysis)
	for i := range own.NumField() {
		name, _, _ := strings.Cut(own.Type().Field(i).Tag.Get("json"), ",")
		if own.Field(i).IsZero() && !theirs.Field(i).IsZero() && (!hasSteps || !slices.Contains(stepFields, name)) {
			own.Field(i).Set(theirs.Field(i))
			filled = append(filled, s.AnalysisPath().Child(name))
		}
	}
	return filled
}

// require returns the fields that it has settled. The Canary's own checks stay first, and so keep their paths.
func (s *CanarySpec) require(policy string, required *PolicyRequirements, findings *Findings) (settled []*field.Path) {
	a, path := &s.Analysis, s.AnalysisPath()
	for _, metric := range required.Metrics {
		settled = append(settled, path.Child("metrics").Index(include(&a.Metrics, metric)))
	}
	for _, hook := range required.Webhooks {
		settled = append(settled, path.Child("webhooks").Index(include(&a.Webhooks, hook)))
	}
	if len(settled) > 0 && s.SkipAnalysis {
		findings.Warn(field.NewPath("spec", "skipAnalysis"), "has no effect, as CanaryPolicy %s requires checks; remove it", policy)
		s.SkipAnalysis = false
	}
	if len(settled) > 0 && a.Interval.Or(0) > longestRequiredInterval {
		findings.Refuse(path.Child("interval"), "is too long for the checks that CanaryPolicy %s requires; use %s at most, and give the steps a duration", policy, longestRequiredInterval)
	}
	if most := required.MaxThreshold; most > 0 && a.Threshold > most {
		findings.Warn(path.Child("threshold"), "is above the %d that CanaryPolicy %s allows, so that is used", most, policy)
		a.Threshold, settled = most, append(settled, path.Child("threshold"))
	}
	return settled
}

// include appends an entry unless the list has the very same, and returns its index.
func include[T Metric | Webhook](list *[]T, entry T) int {
	if at := slices.IndexFunc(*list, func(other T) bool { return equality.Semantic.DeepEqual(other, entry) }); at >= 0 {
		return at
	}
	*list = append(slices.Clip(*list), entry)
	return len(*list) - 1
}

// Attribute says of each finding about a field that is not the Canary's own which policy set it.
func (f *Findings) Attribute(origins []Origin) {
	for _, list := range [][]Finding{f.Refusals, f.Warnings} {
		for i, finding := range list {
			at := slices.IndexFunc(origins, func(origin Origin) bool { return FieldWithin(finding.Field, origin.Field) })
			if at >= 0 && !strings.Contains(finding.Message, "CanaryPolicy") {
				list[i].Message += " (CanaryPolicy " + origins[at].Policy + " sets it)"
			}
		}
	}
}

// Validate reviews terms by themselves, under their paths in a CanaryPolicy.
func (t *PolicyTerms) Validate() Findings {
	var f Findings
	required := field.NewPath("spec", "required")
	f.reviewPartOfAnalysis(field.NewPath("spec", "defaults", "analysis"), &t.Defaults.Analysis)
	f.reviewPartOfAnalysis(required, &CanaryAnalysis{Metrics: t.Required.Metrics, Webhooks: t.Required.Webhooks})
	for i, metric := range t.Required.Metrics {
		if metric.TemplateRef != nil && metric.TemplateRef.Namespace == "" {
			f.Refuse(required.Child("metrics").Index(i).Child("templateRef", "namespace"), "is empty, so each team could write the query itself; name a namespace of yours")
		}
	}
	for i, hook := range t.Required.Webhooks {
		if hook.Job != nil {
			f.Refuse(required.Child("webhooks").Index(i).Child("job"), "names a CronJob of each team's namespace, which that team could empty; require a url of yours, or put the hook under defaults")
		}
	}
	return f
}

func (f *Findings) reviewPartOfAnalysis(path *field.Path, analysis *CanaryAnalysis) {
	f.reviewAnalysisForm(path, analysis)
	f.reviewSteps(path, analysis, true)
	for i := range analysis.Metrics {
		f.reviewMetricSense(path.Child("metrics").Index(i), &analysis.Metrics[i])
	}
}

// Requiring names the first policy that requires a check or a hook, or is empty.
func (p *PolicyStatus) Requiring() string {
	return p.first(func(r PolicyRequirements) bool { return len(r.Metrics)+len(r.Webhooks) > 0 })
}

// RequiringHook names the first policy that requires a hook of a type, or is empty.
func (p *PolicyStatus) RequiringHook(kind HookType) string {
	return p.first(func(r PolicyRequirements) bool {
		return slices.ContainsFunc(r.Webhooks, func(hook Webhook) bool { return hook.Is(kind) })
	})
}

// Requires reports whether any policy requires the very check.
func (p *PolicyStatus) Requires(check Metric) bool {
	return p.first(func(r PolicyRequirements) bool {
		return slices.ContainsFunc(r.Metrics, func(other Metric) bool { return equality.Semantic.DeepEqual(other, check) })
	}) != ""
}

func (p *PolicyStatus) first(requires func(PolicyRequirements) bool) string {
	if p == nil {
		return ""
	}
	for _, policy := range p.Terms {
		if requires(policy.Required) {
			return policy.Name
		}
	}
	return ""
}
