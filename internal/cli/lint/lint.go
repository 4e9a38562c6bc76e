// Package lint finds what the API server and the controller would refuse or warn of in the
// Canaries of some files, and in the other objects of Flagger's and Serin's APIs. It needs no cluster.
package lint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/userfiles"
	"serin.dev/serin/internal/workload"
)

// Options are the flags of the controller that the files are meant for.
type Options struct {
	// DefaultProvider applies to Canaries without spec.provider.
	DefaultProvider string
	Workload        workload.Options
}

// Severity says whether a problem keeps a file from working.
type Severity string

// The severities.
const (
	// Error is refused, by kubectl or by the controller.
	Error Severity = "error"
	// Warning is accepted, but probably does not do what its author meant.
	Warning Severity = "warning"
)

// Problem is one finding. Line counts from 1, and is 0 for a whole file.
type Problem struct {
	File     string   `json:"file"`
	Line     int      `json:"line,omitempty"`
	Severity Severity `json:"severity"`
	// Object is as in "Canary/web".
	Object string `json:"object,omitempty"`
	Field  string `json:"field,omitempty"`
	// Message follows the field's path to make a sentence, and says how to fix it.
	Message string `json:"message"`
}

// Place is the file and the line, as in app.yaml:12.
func (p Problem) Place() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Sentence is the field with its message.
func (p Problem) Sentence() string { return strings.TrimSpace(p.Field + " " + p.Message) }

// Report is the outcome for a set of files.
type Report struct {
	// Checked counts the objects that were looked at.
	Checked int `json:"checked"`
	// Problems are in the order of their files and lines.
	Problems []Problem `json:"problems"`
	// InForce has an entry for each Canary that a policy selects, or may select.
	InForce []Resolution `json:"inForce,omitempty"`
	// Canaries are those that could be read, with their specs in force, and with provider and namespace filled in.
	Canaries []Canary `json:"-"`
}

// Canary is a Canary, and where it was written.
type Canary struct {
	*flagger.Canary
	Source     *userfiles.Object
	Resolution Resolution
}

// Count is the number of problems of one severity.
func (r Report) Count(severity Severity) int {
	count := 0
	for _, problem := range r.Problems {
		if problem.Severity == severity {
			count++
		}
	}
	return count
}

// Files checks all objects of Flagger's and Serin's APIs in a set. Others matter only where those refer to them.
func Files(set *userfiles.Set, options Options) Report {
	report := Report{Problems: []Problem{}}
	for _, fileErr := range set.Errors {
		report.Problems = append(report.Problems, Problem{File: fileErr.File, Line: fileErr.Line, Severity: Error, Message: fileErr.Problem})
	}
	for _, fileErr := range set.Skipped {
		report.Problems = append(report.Problems, Problem{File: fileErr.File, Line: fileErr.Line, Severity: Warning, Message: "is passed over, as it " + fileErr.Problem})
	}
	all := &files{set: set, options: options, claims: map[claim]*userfiles.Object{}, policies: map[*userfiles.Object]*linter{}}
	objects := slices.DeleteFunc(slices.Clone(set.Objects), func(object *userfiles.Object) bool { return !isOurs(object) })
	// Policies go first, since the Canaries are checked with what they add.
	all.mayHidePolicy = len(set.Errors) > 0
	for _, object := range objects {
		switch {
		case object.Kind == policyKind:
			all.policies[object] = all.check(object)
		case object.Kind == "Canary":
			all.hasCanaries = true
		case crds()[object.Kind] == nil:
			all.mayHidePolicy = true
		}
	}
	for _, object := range objects {
		l := all.policies[object]
		if l == nil {
			l = all.check(object)
		}
		report.Checked++
		report.Problems = append(report.Problems, l.problems...)
		if l.canary != nil {
			report.Canaries = append(report.Canaries, Canary{l.canary, object, l.inForce})
		}
		if len(l.inForce.Policies)+len(l.inForce.Undecided) > 0 {
			report.InForce = append(report.InForce, l.inForce)
		}
	}
	slices.SortStableFunc(report.Problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return report
}

// Object checks one object by itself, without the others that it refers to.
func Object(object *userfiles.Object) []Problem {
	alone := &files{set: &userfiles.Set{}, claims: map[claim]*userfiles.Object{}}
	return alone.check(object).problems
}

// files is what the checks of all objects share.
type files struct {
	set     *userfiles.Set
	options Options
	claims  map[claim]*userfiles.Object
	// policies has the finished check of each CanaryPolicy.
	policies    map[*userfiles.Object]*linter
	hasCanaries bool
	// mayHidePolicy is true if a file cannot be read, or an object has no known kind.
	mayHidePolicy bool
}

func (f *files) check(object *userfiles.Object) *linter {
	l := &linter{files: f, object: object}
	l.run()
	return l
}

// linter checks one object.
type linter struct {
	*files
	object *userfiles.Object

	problems []Problem
	// refused are the fields that the schema refuses. Nothing more is said of them.
	refused     []string
	brokenRules field.ErrorList
	canary      *flagger.Canary
	inForce     Resolution
	policy      *serin.CanaryPolicy
}

func (l *linter) run() {
	if !l.checkSchema() {
		return
	}
	switch l.object.Kind {
	case "Canary":
		l.checkCanary()
	case "MetricTemplate":
		l.checkRules()
		l.checkTemplate()
	case "AlertProvider":
		l.checkRules()
		l.checkAlertProvider()
	case policyKind:
		l.checkPolicy()
	case "CanaryGroup":
		l.checkGroup()
	case "CanaryOverride", "CanaryCommand":
		l.checkRules()
		l.findReferenced("spec.canary", "Canary", l.set.Namespace(l.object), l.object.Text("spec.canary"))
	}
}

func (l *linter) reportFindings(findings flagger.Findings) {
	for _, refusal := range findings.Refusals {
		l.reportFinding(Error, refusal)
	}
	for _, warning := range findings.Warnings {
		l.reportFinding(Warning, warning)
	}
}

func (l *linter) reportFinding(severity Severity, finding flagger.Finding) {
	if !l.mayBeFilledIn(finding.Field) {
		l.report(severity, finding.Field, "%s", finding.Message)
	}
}

func (l *linter) report(severity Severity, field, format string, args ...any) {
	if l.tooManyProblems() || slices.ContainsFunc(l.refused, func(bad string) bool { return flagger.FieldWithin(field, bad) }) {
		return
	}
	if len(l.problems) == maxProblems {
		severity, field, format, args = Error, "", "has more problems, which are not shown; mend these first", nil
	}
	l.problems = append(l.problems, Problem{
		File: l.object.FileName(), Line: l.object.Line(field), Severity: severity,
		Object: l.title(), Field: field, Message: l.attributed(field, fmt.Sprintf(format, args...)),
	})
}

// maxProblems bounds the report on one object, and with it the time spent on suggestions.
const maxProblems = 100

func (l *linter) tooManyProblems() bool { return len(l.problems) > maxProblems }

// refuse reports a field that the API server would not take.
func (l *linter) refuse(field, format string, args ...any) {
	l.report(Error, field, format, args...)
	l.refused = append(l.refused, field)
}

// fail reports a decoding error, at its own line if it has one.
func (l *linter) fail(err error) {
	fileErr, ok := errors.AsType[*userfiles.Error](err)
	if !ok {
		fileErr = &userfiles.Error{File: l.object.FileName(), Line: l.object.Line(""), Problem: err.Error()}
	}
	l.problems = append(l.problems, Problem{File: fileErr.File, Line: fileErr.Line, Severity: Error, Object: l.title(), Message: fileErr.Problem})
}

func (l *linter) hasError() bool {
	return slices.ContainsFunc(l.problems, func(p Problem) bool { return p.Severity == Error })
}

func (l *linter) title() string { return strings.Trim(l.object.Kind+"/"+l.object.Name(), "/") }
