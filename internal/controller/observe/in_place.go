package observe

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/workload"
)

// observeInPlace shows the state machine the target's stable pods as the primary, and as the canary Serin's Deployment or the rest of a StatefulSet.
func (o *observation) observeInPlace(ctx context.Context) (err error) {
	spec, observeSides := &o.Canary.Spec, o.observeDeployments
	if spec.Partitioned() {
		observeSides = o.observePartition
	}
	if o.Target, err = o.readWorkload(ctx, spec.TargetRef.Name, ""); err != nil {
		return err
	}
	switch {
	case o.Target == nil:
		o.obstruct("TargetNotFound", "%s %s does not exist; create it, or correct spec.targetRef", spec.TargetRef.Kind, spec.TargetRef.Name)
	case len(o.Target.Selector) == 0:
		o.obstruct("TargetUnusable", "%s has no spec.selector.matchLabels, which a Service needs; add one", o.Target)
		o.Target = nil
	case o.Target.Unusable != "":
		o.obstruct("TargetUnusable", "%s %s", o.Target, o.Target.Unusable)
		o.Target = nil
	}
	steps := []func(context.Context) error{o.observeHold, observeSides, o.observeAskedFor, o.findServicesToPin}
	if o.Target == nil {
		steps = []func(context.Context) error{observeSides, o.findServicesToPin}
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if o.OfPrimary == nil {
		return nil
	}
	return o.prepareToStore(ctx, o.OfPrimary)
}

func (o *observation) observeDeployments(ctx context.Context) error {
	canary, err := o.readWorkload(ctx, o.Canary.Spec.CanaryName(), "")
	switch {
	case err != nil:
		return err
	case canary == nil:
	case canary.Selector[workload.CanaryPodLabel] == "" || o.NameTaken(canary.Object) != nil:
		o.obstruct("NameTaken", "%s exists, and is not this Canary's; rename or delete it", canary)
	default:
		o.inPlace.Canary = canary
	}
	if o.Target != nil {
		objects, err := o.ownedByTarget(ctx, wholeReplicaSetKind)
		if err != nil {
			return err
		}
		sets := make([]workload.ReplicaSet, len(objects))
		for i, object := range objects {
			sets[i] = workload.ReadReplicaSet(object)
		}
		o.inPlace.Read(&o.World, sets, o.revisionWith)
	}
	o.inPlace.Show(&o.World, &o.seen)
	return nil
}

func (o *observation) ownedByTarget(ctx context.Context, kind caches.Kind) ([]*unstructured.Unstructured, error) {
	if err := o.from.Cache.Require(ctx, kind); err != nil {
		return nil, err
	}
	return o.read.GetAll(ctx, kind, string(o.Target.Object.GetUID()))
}

// observeHold makes sure, before the target is marked, that the mark will have its pushes held.
func (o *observation) observeHold(ctx context.Context) error {
	holder := o.Target.Object.GetLabels()[workload.HeldByLabel]
	if o.seen.Marked = holder == workload.LabelValue(o.Canary.Name); o.seen.Marked || o.Canary.DeletionTimestamp != nil {
		return nil
	}
	if owner := metav1.GetControllerOf(o.Target.Object); owner != nil && owner.Kind == CanaryKind.Kind {
		o.obstruct("NameTaken", "%s belongs to Canary %s; name your own workload in spec.targetRef", o.Target, owner.Name)
		return nil
	}
	if other, err := o.heldByAnother(ctx, o.Target); other || err != nil {
		return err
	}
	if primary, err := o.read.Get(ctx, deploymentKind, o.Canary.Spec.TargetRef.Name+"-primary"); err != nil {
		return err
	} else if !isGone(primary) && primary.GetAnnotations()[workload.RevisionAnnotation] != "" {
		o.obstruct("NameTaken", "the app is served by its copy %s; use the mode Copy first, and then change it to InPlace", primary.GetName())
		return nil
	}
	holds, err := o.holds(ctx, o.Target)
	if !holds && err == nil {
		o.obstruct("HoldMissing", "%s", holdMissing)
		o.retryIn = lookForKindEvery
	}
	return err
}

const holdMissing = "the cluster would not hold a push to the target; install Serin's chart with its hold, or apply the release's hold.yaml, or for a Deployment use the mode Copy"

func (o *observation) holds(ctx context.Context, target *workload.Workload) (bool, error) {
	if o.from.TryAsAnother == nil {
		return true, nil
	}
	answer, err := o.from.TryAsAnother(ctx, target.Object, target.TrialPush())
	return err == nil && workload.IsHeld(answer), err
}

// heldByAnother reports, as an obstacle too, a target that another Canary releases in place.
func (o *observation) heldByAnother(ctx context.Context, target *workload.Workload) (bool, error) {
	holder := target.Object.GetLabels()[workload.HeldByLabel]
	if holder == "" || holder == workload.LabelValue(o.Canary.Name) {
		return false, nil
	}
	other, err := o.read.Get(ctx, CanaryKind, holder)
	if other != nil {
		o.obstruct("NameTaken", "%s is released by Canary %s; delete one of the two", target, holder)
	}
	return other != nil, err
}

// observeAskedFor finds the user's revision: the target's template, unless Serin has put that aside.
func (o *observation) observeAskedFor(ctx context.Context) (err error) {
	aside, err := o.snapshot(ctx, o.Target.Object.GetAnnotations()[workload.AskedForAnnotation])
	if err != nil {
		return err
	}
	if o.OfTarget = aside.Snapshot; o.OfTarget == nil {
		o.OfTarget = o.revisionWith(o.Target.Template)
	}
	for _, revision := range append(desired.InUse(&o.Canary.Status), desired.Remembered(&o.Canary.Status)...) {
		err = errors.Join(err, o.compare(ctx, revision))
	}
	o.seen.Target.Revision, o.seen.TemplateDigest, o.seen.Probes = o.OfTarget.Revision(), o.OfTarget.Template.Digest(), o.OfTarget.Template.Probes()
	return errors.Join(err, o.prepareToStore(ctx, o.OfTarget))
}

// revisionWith keeps the ID of a revision that status knows, which after a change of mode may also digest configs.
func (o *observation) revisionWith(template workload.Template) *workload.Snapshot {
	for _, revision := range slices.Backward(desired.InUse(&o.Canary.Status)) {
		if stored := o.Snapshots[revision.ID].Snapshot; stored != nil && stored.Template.Equal(template) {
			return stored
		}
	}
	return o.Options.Workload.SnapshotInPlace(o.Target, template)
}
