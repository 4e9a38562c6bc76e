package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis"
	"serin.dev/serin/internal/analysis/metric"
	"serin.dev/serin/internal/cli/userfiles"
)

func (l *linter) checkTemplate() {
	var template flagger.MetricTemplate
	if err := userfiles.DecodeSpec(l.object, &template.ObjectMeta, &template.Spec); err != nil {
		l.fail(err)
		return
	}
	query := template.Spec.Query
	if err := metric.ValidateTemplate(query); err != nil {
		l.report(Error, "spec.query", "cannot be used: %v%s", err, suggestFunction(err))
	} else if err := analysis.ReviewTemplate(&template); err != nil && len(l.refused) == 0 {
		l.report(Error, "spec.provider", "cannot be used: %v", err)
	}
	switch filled, err := renderQuery(query, placeholderVariables(query)); {
	case err != nil:
	case template.Spec.Provider.Type == metric.Prometheus:
		l.checkPromQL(Error, "spec.query", filled)
	case template.Spec.Provider.Type == metric.HTTP:
		if err := metric.ValidateHTTPQuery(filled); err != nil {
			l.report(Error, "spec.query", "cannot be used: %v", err)
		}
	}
}

var variableUse = regexp.MustCompile(`variables\.(\w+)`)

// placeholderVariables gives a value to each variable that a Canary would have to set.
func placeholderVariables(query string) map[string]string {
	variables := map[string]string{}
	for _, use := range variableUse.FindAllStringSubmatch(query, -1) {
		variables[use[1]] = "1"
	}
	return variables
}

// checkMetrics tries each query with its variables, which the controller does only mid-release.
func (l *linter) checkMetrics() {
	spec := &l.canary.Spec
	severity := Error
	if spec.SkipAnalysis {
		severity = Warning
	}
	l.checkSharedTemplates(severity)
	for n, entry := range spec.Analysis.Metrics {
		path := spec.AnalysisPath().Child("metrics").Index(n).String()
		ref := entry.TemplateRef
		if ref == nil {
			if filled, err := renderQuery(entry.Query, entry.TemplateVariables); err == nil {
				l.checkPromQL(severity, path+".query", filled)
			}
			continue
		}
		l.checkTemplateRef(severity, path, "templateRef", *ref, entry.TemplateVariables)
	}
	if spec.Analysis.Comparison == nil {
		return
	}
	for n, custom := range spec.Analysis.Comparison.Custom {
		path, variables := spec.AnalysisPath().Child("comparison", "custom").Index(n).String(), analysis.VariablesOf(&custom, false)
		l.checkTemplateRef(severity, path, "badRef", custom.BadRef, variables)
		l.checkTemplateRef(severity, path, "totalRef", custom.TotalRef, variables)
	}
}

// checkTemplateRef renders the referenced MetricTemplate with the Canary's variables.
func (l *linter) checkTemplateRef(severity Severity, path, field string, ref flagger.CrossNamespaceRef, variables map[string]string) {
	template := l.findReferenced(path+"."+field+".name", "MetricTemplate", cmp.Or(ref.Namespace, l.canary.Namespace), ref.Name)
	if template == nil || metric.ValidateTemplate(template.Text("spec.query")) != nil {
		return
	}
	_, err := renderQuery(template.Text("spec.query"), variables)
	if missing := missingKey.FindStringSubmatch(fmt.Sprint(err)); missing != nil {
		l.report(severity, path+".templateVariables", "lacks %s, which the MetricTemplate %s uses; add it", missing[1], ref.Name)
	} else if err != nil {
		l.report(severity, path+"."+field, "names a MetricTemplate that cannot be filled in: %v", err)
	}
}

// checkSharedTemplates finds a variable that could change the query of another namespace's template.
func (l *linter) checkSharedTemplates(severity Severity) {
	for _, name := range analysis.Templates(l.canary) {
		found := l.set.Find(l.object, "MetricTemplate", name.Namespace, name.Name)
		var template flagger.MetricTemplate
		if found == nil || userfiles.DecodeSpec(found, &template.ObjectMeta, &template.Spec) != nil {
			continue
		}
		if err := analysis.ReviewUse(l.canary, name, &template); err != nil {
			l.report(severity, l.canary.Spec.AnalysisPath().String(), "cannot use the MetricTemplate %s: %v", name, err)
		}
	}
}

var missingKey = regexp.MustCompile(`no entry for key "(\w+)"`)

// renderQuery uses made-up names, as only the shape of the result matters.
func renderQuery(template string, variables map[string]string) (string, error) {
	const name = "name"
	return metric.Render(template, metric.TemplateValues{
		Name: name, Namespace: name, Target: name, Service: name, Ingress: name, Route: name, Interval: "1m", Variables: variables,
	})
}

var undefinedFunction = regexp.MustCompile(`function "(\w+)" not defined`)

func suggestFunction(err error) string {
	found := undefinedFunction.FindStringSubmatch(err.Error())
	if found == nil {
		return ""
	}
	return "; " + suggestValue(found[1], metric.TemplateFunctions())
}

// quotedOrComment is what may hold any bracket in PromQL.
var quotedOrComment = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`]*`|#.*")

// checkPromQL finds the commonest mistakes, brackets and quotes that do not pair up. It is no parser.
func (l *linter) checkPromQL(severity Severity, field, query string) {
	if mistake := unpaired(quotedOrComment.ReplaceAllString(query, "")); mistake != "" {
		l.report(severity, field, "is not PromQL: %s", mistake)
	}
}

func unpaired(query string) string {
	const opening, closing = "([{", ")]}"
	var open []int
	for _, character := range query {
		switch closes := strings.IndexRune(closing, character); {
		case strings.ContainsRune("\"'`", character):
			return fmt.Sprintf("a %c is never closed; add its partner", character)
		case strings.ContainsRune(opening, character):
			open = append(open, strings.IndexRune(opening, character))
		case closes < 0:
		case len(open) == 0:
			return fmt.Sprintf("a %c closes nothing; remove it, or add its partner", character)
		case open[len(open)-1] != closes:
			return fmt.Sprintf("a %c comes where a %c is due; add that", character, closing[open[len(open)-1]])
		default:
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return fmt.Sprintf("a %c is never closed; add its partner", opening[open[len(open)-1]])
	}
	return ""
}
