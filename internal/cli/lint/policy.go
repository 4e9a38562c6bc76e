package lint

import (
	"fmt"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/userfiles"
	"serin.dev/serin/internal/policy"
)

const policyKind = "CanaryPolicy"

func (l *linter) checkPolicy() {
	p := &serin.CanaryPolicy{}
	if err := userfiles.DecodeSpec(l.object, &p.ObjectMeta, &p.Spec); err != nil {
		l.fail(err)
		return
	}
	l.policy = p
	l.reportFindings(policy.Review(&p.Spec))
	l.checkRules()
	l.checkInlineQueries("spec.defaults.analysis.metrics", p.Spec.Defaults.Analysis.Metrics)
	l.checkInlineQueries("spec.required.metrics", p.Spec.Required.Metrics)
	if earlier := l.claim(claim{file: l.object.FileName(), what: "policy " + p.Name}); earlier != nil {
		l.report(Warning, "metadata.name", "is also that of the CanaryPolicy on line %d, which this one replaces; rename or remove one", earlier.Line(""))
	}
}

// checkInlineQueries finds a broken query once in the policy, and not again in each Canary.
func (l *linter) checkInlineQueries(path string, metrics []flagger.Metric) {
	for n, entry := range metrics {
		if filled, err := renderQuery(entry.Query, entry.TemplateVariables); err == nil && entry.TemplateRef == nil {
			l.checkPromQL(Error, fmt.Sprintf("%s[%d].query", path, n), filled)
		}
	}
}
