package observe

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/router/services"
	"serin.dev/serin/internal/workload"
)

// completeService takes what the spec leaves out from the app's Service. An app with neither a Service nor a port is a worker.
func (o *observation) completeService(ctx context.Context, previous *flagger.CanarySpec, findings *flagger.Findings) error {
	spec := &o.Canary.Spec
	if spec.TargetsKnative() || spec.Service.Port != 0 && !spec.InPlace() {
		return nil
	}
	apex, err := o.get(serviceKind, spec.ServiceName())
	if err != nil {
		return err
	}
	// Serin's own Service only repeats an earlier spec, and would bring back a field that has been removed since.
	if spec.Service.Port != 0 && apex != nil && o.Owns(apex) {
		return nil
	}
	if err := services.Complete(spec, apex); err != nil || spec.Service.Port != 0 {
		return err
	}
	if apex == nil && spec.InPlace() {
		// Without its target a Canary stays what it was, and a new one is told of the target.
		target, err := o.readWorkload(ctx, spec.TargetRef.Name, "")
		if err != nil {
			return err
		}
		if previous != nil && previous.IsWorker() || (previous == nil || o.Canary.Status.Stable == nil) && (target == nil || !target.Template.DeclaresPorts()) {
			spec.Provider, spec.Service.SplitByReplicas = "kubernetes", true
			return nil
		}
	}
	findings.Refuse(field.NewPath("spec", "service", "port"), "is missing, and there is no Service %s with a TCP port to take it from; set it, or name the app's Service in service.name", spec.ServiceName())
	return nil
}

// reviewMode reports whether the accepted mode stays in force for now. To change it, the Canary hands the
// app back as if it were deleted, and then adopts it again. It begins that only at rest.
func (o *observation) reviewMode(ctx context.Context, previous *flagger.CanarySpec, findings *flagger.Findings) (keeps bool, err error) {
	spec, status, path := &o.Canary.Spec, &o.Canary.Status, field.NewPath("spec", "mode")
	if spec.InPlace() && release.LeftByFlagger(status) {
		findings.Refuse(path, "cannot be InPlace until the app is taken over from Flagger; remove it, and add it again afterwards")
	}
	if previous == nil || status.Stable == nil || previous.TargetRef.Kind != spec.TargetRef.Kind && o.Canary.DeletionTimestamp == nil {
		return false, nil
	}
	differs, begun := previous.InPlace() != spec.InPlace(), status.Phase == flagger.PhaseTerminating
	switch {
	case o.Canary.DeletionTimestamp != nil:
		return differs, nil
	case begun:
	case !differs || findings.Refused():
		return false, nil
	case status.Release != nil || status.Hold != nil || status.Phase == flagger.PhaseInitializing && status.Route != nil || spec.Suspend:
		findings.Warn(path, "takes effect once the Canary is at rest")
		return true, nil
	case spec.InPlace():
		if holds, err := o.wouldHold(ctx); !holds {
			if err == nil {
				findings.Refuse(path, "cannot be InPlace, as %s", holdMissing)
				o.retryIn = lookForKindEvery
			}
			return false, err
		}
	}
	o.Canary.DeletionTimestamp, spec.RevertOnDeletion, o.seen.ChangingMode = &metav1.Time{Time: o.now}, nil, true
	return true, nil
}

func (o *observation) wouldHold(ctx context.Context) (bool, error) {
	target, err := o.readWorkload(ctx, o.Canary.Spec.TargetRef.Name, "")
	if target == nil {
		return false, err
	}
	return o.holds(ctx, target)
}

// vacated reports whether nothing of the accepted mode is left that would be in the way of the other.
func (o *observation) vacated() bool {
	if o.seen.Unread || o.Stored.GetAnnotations()[desired.MemoAnnotation] != "" {
		return false
	}
	if o.Canary.Spec.InPlace() {
		return o.inPlace.Canary == nil && (o.Target == nil || o.Target.Object.GetLabels()[workload.HeldByLabel] == "")
	}
	return o.Primary == nil && o.copied.Autoscalers.Copy == nil
}
