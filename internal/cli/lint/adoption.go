package lint

import (
	"serin.dev/serin/internal/cli/render"
	"serin.dev/serin/internal/review/adoption"
	"serin.dev/serin/internal/workload"
)

// checkAdoption warns of what the app would lose. Files do not tell whether it is adopted already. The target may be nil.
func (l *linter) checkAdoption(target *workload.Workload) {
	app := adoption.App{Canary: l.canary}
	if target != nil && !l.canary.Spec.InPlace() {
		l.addCopy(&app, target)
	}
	if len(l.set.Objects) > 1 && !l.hasError() {
		// Files that lack what rendering needs may well have it in the cluster.
		_ = render.AddRouting(&app, render.Files{Set: l.set, Canary: l.object}, render.Options{Workload: l.options.Workload})
	}
	for _, loss := range adoption.Review(app) {
		if loss.NeedsPods {
			l.report(Warning, "spec.targetRef", "would be harmed by a copy: %s, or set spec.mode: InPlace", loss)
		} else {
			l.report(Warning, "spec.service", "would harm the app at its adoption: %s", loss)
		}
	}
}

func (l *linter) addCopy(app *adoption.App, target *workload.Workload) {
	label, err := l.options.Workload.SelectorLabel(target)
	if err != nil {
		l.report(Error, "spec.targetRef", "cannot be released: %v", err)
		return
	}
	if !target.Kind.RunsPods {
		return
	}
	primary := l.options.Workload.SnapshotOfTarget(l.canary.Name, target, label, nil).PrimaryTemplate(target.Object.GetName())
	app.TargetLabels, app.PrimaryLabels = target.Template.Labels(), primary.Labels()
	app.Pod, _ = target.Template.PodSpec() // errors in a workload are left to kubectl
	if labels, known := l.namespaceLabels(); known {
		app.NamespaceLabels = labels
	}
	app.Services = l.set.Beside(l.object, workload.ServiceKind)
	app.Policies, app.Monitors = l.set.Anywhere(l.object, adoption.PolicyKinds...), l.set.Anywhere(l.object, adoption.MonitorKind)
}
