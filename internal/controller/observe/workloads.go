package observe

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

func (o *observation) observeCopied(ctx context.Context) error {
	for _, step := range []func(context.Context) error{
		o.observeTarget, o.observePrimary, o.observeLegacy, o.observeCredentials, o.observeAutoscalers, o.observeRollout, o.observeEdits,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (o *observation) observeTarget(ctx context.Context) (err error) {
	name := o.Canary.Spec.TargetRef.Name
	if o.Target, err = o.readWorkload(ctx, name, o.Canary.Spec.CanaryServiceName()); err != nil {
		return err
	}
	if o.Target == nil {
		o.obstruct("TargetNotFound", "%s %s does not exist; create it, or correct spec.targetRef", o.Canary.Spec.TargetRef.Kind, name)
		return nil
	}
	if owner := metav1.GetControllerOf(o.Target.Object); owner != nil && owner.Kind == CanaryKind.Kind {
		o.obstruct("NameTaken", "%s belongs to Canary %s; name your own workload in spec.targetRef", o.Target, owner.Name)
		o.Target = nil
		return nil
	}
	if other, err := o.heldByAnother(ctx, o.Target); other || err != nil {
		o.Target = nil
		return err
	}
	o.seen.Target, o.seen.TemplateDigest = o.Target.State, o.Target.Template.Digest()
	o.seen.Probes = o.Target.Template.Probes()

	configs, complete, err := o.targetConfigs(ctx)
	if err != nil {
		return err
	}
	if err := o.findConfigsOf(ctx, o.Target); err != nil {
		return err
	}
	o.seen.Configs, o.seen.Renewing = workload.Checksums(configs), o.renewing()

	label, err := o.Options.Workload.SelectorLabel(o.Target)
	if err != nil {
		o.obstruct("TargetUnusable", "%v", err)
		return nil
	}
	if complete {
		if err := o.identifyTarget(ctx, label, configs); err != nil {
			return err
		}
	}
	if err := o.observeHandBack(ctx); err != nil {
		return err
	}
	return o.chooseCanarySelector(ctx)
}

func (o *observation) observePrimary(ctx context.Context) error {
	primary, err := o.readWorkload(ctx, o.Canary.Spec.PrimaryName(), o.Canary.Spec.PrimaryServiceName())
	if err != nil || primary == nil {
		return err
	}
	if taken := o.NameTaken(primary.Object); taken != nil {
		o.obstacles = append(o.obstacles, *taken)
		return nil
	}
	if o.Canary.Status.Route == nil && o.GoesWithPredecessor(primary.Object) {
		// What it reads may be gone already, and a revision that was taken from it could never start.
		o.obstruct("NameTaken", "%s belongs to an earlier Canary, and is being removed with it; if that does not end, look at its finalizers", primary)
		return nil
	}
	label, isPrimary := o.Options.Workload.PrimaryLabelOf(primary)
	if !isPrimary {
		o.obstruct("NameTaken", "%s exists, and its selector is not that of a primary; rename or delete it", primary)
		return nil
	}
	if !primary.Kind.RunsPods && !o.Owns(primary.Object) && primary.RevisionID() == "" && !release.LeftByFlagger(&o.recorded) && o.recorded.Stable == nil {
		o.obstruct("NameTaken", "%s exists, and is not a primary; rename or delete it", primary)
		return nil
	}
	o.Primary = primary
	o.seen.Primary = primary.State
	o.seen.Primary.Revision.ID = primary.RevisionID()

	if err := o.findConfigsOf(ctx, primary); err != nil || o.Stable() != nil {
		return err
	}
	configs, err := o.primaryConfigs(ctx)
	if err != nil {
		return err
	}
	o.OfPrimary = o.Options.Workload.SnapshotOfPrimary(primary, label, configs)
	if stable := o.Canary.Status.Stable; stable == nil || stable.Inherited && o.Canary.Status.Route == nil {
		o.seen.Primary.Revision = o.OfPrimary.Revision()
	}
	return o.prepareToStore(ctx, o.OfPrimary)
}

// observeEdits keeps the PrimaryEdited condition. What others add to the primary is theirs, and stays.
func (o *observation) observeEdits(ctx context.Context) error {
	if o.Primary == nil {
		return nil
	}
	running, err := o.snapshot(ctx, o.Primary.RevisionID())
	if running.Snapshot == nil || err != nil || o.Canary.Spec.Suspend || o.Canary.DeletionTimestamp != nil {
		return err
	}
	if rendered := o.RenderPrimary(running.ID); o.Primary.Matches(rendered) {
		var message string
		if edits := o.Primary.Edits(rendered); len(edits) > 0 {
			message = o.ExplainEdits(edits, ". No release has judged that. A pause holds the next promotion up, and any other edit ends with it.")
		}
		o.Canary.Status.Flag(flagger.ConditionPrimaryEdited, "EditKept", message, o.now)
	}
	return nil
}

// targetKind is the kind of both sides.
func (o *observation) targetKind() caches.Kind {
	switch kind, _ := workload.KindOf(&o.Canary.Spec); {
	case kind.GroupVersionKind == serviceKind.GroupVersionKind:
		return serviceKind
	case kind.RunsPods:
		return caches.Kind{GroupVersionKind: kind.GroupVersionKind, Keys: deploymentKind.Keys}
	default:
		return caches.Kind{GroupVersionKind: kind.GroupVersionKind}
	}
}

// readWorkload reads one side, whose traffic arrives through a Service.
func (o *observation) readWorkload(ctx context.Context, name, service string) (*workload.Workload, error) {
	kind := o.targetKind()
	if ok, err := o.requireKinds(ctx, kind); !ok {
		return nil, err
	}
	object, err := o.read.Get(ctx, kind, name)
	if err != nil || name == o.Canary.Spec.TargetRef.Name && isGone(object) {
		return nil, err
	}
	side, err := workload.Read(object)
	if side == nil || kind.GroupVersionKind != serviceKind.GroupVersionKind {
		return side, err
	}

	if ok, err := o.requireKinds(ctx, endpointsKind); !ok {
		return side, err
	}
	endpoints, err := o.read.GetAll(ctx, endpointsKind, service)
	side.SetServing(slices.ContainsFunc(endpoints, hasReadyEndpoint))
	return side, err
}

func hasReadyEndpoint(slice *unstructured.Unstructured) bool {
	endpoints, _, _ := unstructured.NestedSlice(slice.Object, "endpoints")
	return slices.ContainsFunc(endpoints, func(endpoint any) bool {
		fields, _ := endpoint.(map[string]any)
		ready, known, _ := unstructured.NestedBool(fields, "conditions", "ready")
		return ready || !known // the API's word on an unset condition
	})
}

// observeLegacy weighs what Flagger left, until it has been taken over.
func (o *observation) observeLegacy(ctx context.Context) (err error) {
	if !release.LeftByFlagger(&o.recorded) || o.Target == nil || o.Primary == nil {
		return nil
	}
	legacy := workload.Legacy{Status: &o.recorded, Target: o.Target, Configs: o.seen.Configs}
	if o.OfTarget != nil {
		legacy.Configs = workload.Checksums(o.unsalted(o.OfTarget.Configs))
	}
	if o.Target.Kind.GroupVersionKind == workload.DeploymentKind {
		if legacy.TargetSet, err = o.currentReplicaSet(ctx, o.Target); err != nil {
			return err
		}
		if legacy.PrimarySet, err = o.currentReplicaSet(ctx, o.Primary); err != nil {
			return err
		}
	}
	o.seen.Legacy = legacy.TargetChange()
	return nil
}
