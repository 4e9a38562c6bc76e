package render

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/services"
	"serin.dev/serin/internal/router/userroutes"
	"serin.dev/serin/internal/workload"
)

// completeSpec takes from the user's objects what the spec leaves to them, as the controller does.
func (p *preview) completeSpec() (isWorker bool, err error) {
	spec := &p.Canary.Spec
	for _, scaler := range p.files.List(workload.AutoscalerKind, workload.ScaledObjectKind) {
		scaled, _, _ := unstructured.NestedString(scaler.Object, "spec", "scaleTargetRef", "name")
		if spec.AutoscalerRef == nil && !spec.InPlace() && scaled == spec.TargetRef.Name {
			spec.AutoscalerRef = workload.ReferenceTo(scaler)
		}
	}
	apex, err := p.find("Service", spec.ServiceName())
	if err != nil {
		return false, err
	}
	if err := services.Complete(spec, apex); err != nil || spec.Service.Port != 0 {
		return false, err
	}
	target, err := p.find(spec.TargetRef.Kind, spec.TargetRef.Name)
	switch {
	case err != nil:
		return false, err
	case apex == nil && target != nil && spec.InPlace() && !workload.TemplateOf(target).DeclaresPorts():
		p.note("a worker gets no Service and no route")
		return true, nil
	default:
		return false, fmt.Errorf("leaves spec.service.port to the Service %s; include that in the files, or set the port", spec.ServiceName())
	}
}

func (p *preview) findTargetInPlace() error {
	ref := p.Canary.Spec.TargetRef
	object, err := p.find(ref.Kind, ref.Name)
	if err != nil {
		return err
	}
	if object == nil {
		return fmt.Errorf("is released in place, with the selector of %s %s; include that in the files, and pass -n %s if it names no namespace",
			ref.Kind, ref.Name, p.Canary.Namespace)
	}
	if p.Target, err = workload.Read(object); err != nil {
		return err
	}
	p.Sides, p.OfTarget = &desired.InPlace{}, p.options.Workload.SnapshotInPlace(p.Target, p.Target.Template)
	p.Canary.Status.Stable = new(p.OfTarget.Revision())
	if p.Canary.Spec.Partitioned() {
		p.Sides = &desired.Partitioned{}
		p.note("a release moves the partition, and adds the stable pods' %s to the selectors of the other Services that are not headless", workload.RevisionHashLabel)
		return nil
	}
	p.note("a release also runs the Deployment %s, and adds the stable pods' %s to the other Services' selectors", p.Canary.Spec.CanaryName(), workload.HashLabel)
	return nil
}

func (p *preview) findUserRoutes() error {
	spec := &p.Canary.Spec
	if router.DescribesRoute(p.Routers[spec.Provider], spec) {
		return nil
	}
	p.UserRoutes = userroutes.SendingTo(spec.ServiceName(), p.files.List(userroutes.KindsOf(spec.Provider)...))
	p.Canary.Status.UserRoutes = len(p.UserRoutes) > 0 || userroutes.AreOnlyRoutes(spec.Provider)
	if p.Canary.Status.UserRoutes {
		p.note("Serin writes no route, and edits yours only while the canary has traffic; the files have %d that send to Service %s", len(p.UserRoutes), spec.ServiceName())
	}
	return nil
}
