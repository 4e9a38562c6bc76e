package lint

import (
	"cmp"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/userfiles"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/notify"
	"serin.dev/serin/internal/review"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/consul"
	"serin.dev/serin/internal/router/providers"
	"serin.dev/serin/internal/router/userroutes"
	"serin.dev/serin/internal/workload"
)

func (l *linter) checkCanary() {
	canary := &flagger.Canary{}
	if err := userfiles.DecodeSpec(l.object, &canary.ObjectMeta, &canary.Spec); err != nil {
		l.fail(err)
		return
	}
	canary.APIVersion, canary.Kind, canary.Namespace = l.object.APIVersion, l.object.Kind, l.set.Namespace(l.object)
	spec := &canary.Spec
	spec.Normalize()
	spec.Provider = providers.Newest(cmp.Or(spec.Provider, l.options.DefaultProvider))
	l.canary = canary

	l.applyPolicies()
	l.reportFindings(review.Offline(canary))
	l.checkRules()
	target := l.checkTarget()
	l.checkSource()
	l.checkUserRoutes()
	l.checkReplicas()
	l.checkMetrics()
	l.checkJobs()
	l.checkDuplicates()
	l.checkAdoption(target)
}

// checkTarget returns the target, if the files have it.
func (l *linter) checkTarget() *workload.Workload {
	spec := &l.canary.Spec
	if ref := spec.AutoscalerRef; ref != nil {
		l.findReferenced("spec.autoscalerRef.name", ref.Kind, l.canary.Namespace, ref.Name)
	}
	source := l.findReferenced("spec.targetRef.name", spec.TargetRef.Kind, l.canary.Namespace, spec.TargetRef.Name)
	// A workload without a selector is a Kustomize patch. Other errors in a workload are left to kubectl.
	if source == nil || !source.Has("spec.selector") {
		return nil
	}
	object, err := source.Unstructured(l.canary.Namespace)
	if err != nil {
		return nil
	}
	target, err := workload.Read(object)
	if err != nil {
		return nil
	}
	if spec.InPlace() && target.Unusable != "" {
		l.report(Error, "spec.targetRef", "cannot be released: %s %s", target, target.Unusable)
	}
	var pod corev1.PodTemplateSpec
	if spec.Provider == consul.Name && runtime.DefaultUnstructuredConverter.FromUnstructured(target.Template, &pod) == nil {
		if obstacle := consul.PodObstacle(spec.ServiceName(), &pod); obstacle != "" {
			l.report(Error, "spec.targetRef", "cannot be released: the pod template of %s %s", target, obstacle)
		}
	}
	return target
}

// checkSource looks at the user's object that some routers work from, such as an Ingress.
func (l *linter) checkSource() {
	r, known := providers.Lookup(l.canary.Spec.Provider)
	if !known || r.Describe().Source == nil {
		return
	}
	route := router.NewRoute(l.canary, flagger.Traffic{})
	setting, kind := r.Describe().Source.Setting, r.Describe().Source.Kind
	name, field := route.Refs[setting], setting.Path().String()
	source := l.findReferenced(field+".name", kind.Kind, name.Namespace, name.Name)
	if source == nil {
		return
	}
	var err error
	if route.Source, err = source.Unstructured(name.Namespace); err == nil {
		if plan, _ := r.Render(route); plan.SourceProblem != "" { // the review reports what cannot be rendered
			err = errors.New(plan.SourceProblem)
		}
	}
	if err != nil {
		l.report(Error, field, "names the %s %s, which cannot be used: %v", kind.Kind, name.Name, err)
	}
}

// checkUserRoutes looks at the app's own routes, for a Canary that describes none. The cluster may have others, so it only warns.
func (l *linter) checkUserRoutes() {
	spec := &l.canary.Spec
	r, known := providers.Lookup(spec.Provider)
	if !known || l.hasError() || router.DescribesRoute(r, spec) {
		return
	}
	routes := userroutes.SendingTo(spec.ServiceName(), l.set.Beside(l.object, userroutes.KindsOf(spec.Provider)...))
	if len(routes) == 0 {
		return
	}
	if why := desired.UserRoutesObstacle(l.canary, routes); why != "" {
		l.report(Warning, "spec", "cannot be released through the routes in these files: %s", why)
	}
}

// findReferenced looks for an object in the files. One that is not there may well be in the cluster, so
// only a likely typo is reported.
func (l *linter) findReferenced(field, kind, namespace, name string) *userfiles.Object {
	found := l.set.Find(l.object, kind, namespace, name)
	// Among very many names, some name is always similar.
	const maxNames = 200
	if names := l.set.Names(kind, namespace); found == nil && len(names) <= maxNames {
		if meant := closest(name, names); meant != "" {
			l.report(Warning, field, "names no %s in these files; did you mean %s?", kind, meant)
		}
	}
	return found
}

// claim is what only one object can have, such as a name or a target. With a file, it counts within that
// one only, since a repository repeats its Canaries for each environment.
type claim struct{ file, namespace, what string }

// claim returns the object that made the same claim before, or nil.
func (l *linter) claim(key claim) *userfiles.Object {
	earlier := l.claims[key]
	l.claims[key] = l.object
	return earlier
}

func (l *linter) checkDuplicates() {
	previous := func(what string) *userfiles.Object {
		return l.claim(claim{l.object.FileName(), l.canary.Namespace, what})
	}
	spec := &l.canary.Spec
	sameName, sameTarget, sameService := previous("name "+l.canary.Name), previous(spec.TargetRef.Kind+"/"+spec.TargetRef.Name), previous("apex "+spec.ServiceName())
	if sameName != nil {
		l.report(Warning, "metadata.name", "is also that of the Canary on line %d, which this one replaces; rename or remove one", sameName.Line(""))
	} else if other := cmp.Or(sameTarget, sameService); other != nil {
		l.report(Error, "spec.targetRef", "has the same target or Service as the Canary %s on line %d; give each its own", other.Name(), other.Line(""))
	}
}

func (l *linter) checkAlertProvider() {
	var provider flagger.AlertProvider
	if err := userfiles.DecodeSpec(l.object, &provider.ObjectMeta, &provider.Spec); err != nil {
		l.fail(err)
	} else if err := notify.ReviewProvider(provider.Spec); err != nil && len(l.refused) == 0 {
		l.report(Error, "spec", "cannot be used: %v", err)
	}
}
