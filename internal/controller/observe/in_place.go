package observe

import (
	"cmp"
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

// observeInPlace shows the state machine the target's pods as the primary, and Serin's Deployment as the canary.
func (o *observation) observeInPlace(ctx context.Context) (err error) {
	spec := &o.Canary.Spec
	if o.Target, err = o.readWorkload(ctx, spec.TargetRef.Name, ""); err != nil {
		return err
	}
	if err := o.observeCanaryWorkload(ctx); err != nil {
		return err
	}
	switch {
	case o.Target == nil:
		o.obstruct("TargetNotFound", "%s %s does not exist; create it, or correct spec.targetRef", spec.TargetRef.Kind, spec.TargetRef.Name)
	case len(o.Target.Selector) == 0:
		o.obstruct("TargetUnusable", "%s has no spec.selector.matchLabels, which a Service needs; add one", o.Target)
		o.Target = nil
	default:
		for _, step := range []func(context.Context) error{o.observeHold, o.observeAskedFor, o.observeRunning} {
			if err := step(ctx); err != nil {
				return err
			}
		}
	}
	return o.findServicesToPin(ctx)
}

func (o *observation) observeCanaryWorkload(ctx context.Context) error {
	canary, err := o.readWorkload(ctx, o.Canary.Spec.CanaryName(), "")
	o.seen.Target = release.Workload{Exists: true, Rolled: true}
	switch {
	case canary == nil:
	case canary.Selector[workload.CanaryPodLabel] == "" || o.NameTaken(canary.Object) != nil:
		o.obstruct("NameTaken", "%s exists, and is not this Canary's; rename or delete it", canary)
	default:
		o.inPlace.Canary, o.seen.Target, o.seen.CanaryRevision = canary, canary.State, canary.RevisionID()
		o.seen.Target.Requested, o.seen.Target.Paused = 0, false
	}
	return err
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

const holdMissing = "the cluster would not hold a push to the target; install Serin's chart with its hold, or use the mode Copy"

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
	if o.OfTarget = aside.Snapshot; o.OfTarget == nil && err == nil {
		o.OfTarget, err = o.revisionWith(ctx, o.Target.Template)
	}
	if err != nil {
		return err
	}
	for _, revision := range append(desired.InUse(&o.Canary.Status), desired.Remembered(&o.Canary.Status)...) {
		err = errors.Join(err, o.compare(ctx, revision))
	}
	o.seen.Target.Revision, o.seen.TemplateDigest, o.seen.Probes = o.OfTarget.Revision(), o.OfTarget.Template.Digest(), o.OfTarget.Template.Probes()
	return errors.Join(err, o.prepareToStore(ctx, o.OfTarget))
}

// revisionWith keeps the ID of a revision that status knows, which after a change of mode may also digest configs.
func (o *observation) revisionWith(ctx context.Context, template workload.Template) (*workload.Snapshot, error) {
	known := desired.InUse(&o.Canary.Status)
	slices.Reverse(known)
	for _, revision := range known {
		if stored, err := o.snapshot(ctx, revision.ID); err != nil || stored.Snapshot != nil && stored.Template.Equal(template) {
			return stored.Snapshot, err
		}
	}
	return o.Options.Workload.SnapshotInPlace(o.Target, template), nil
}

// observeRunning goes by the ReplicaSets, since a paused Deployment's status is about a template that has no pods.
func (o *observation) observeRunning(ctx context.Context) error {
	if err := o.from.Cache.Require(ctx, wholeReplicaSetKind); err != nil {
		return err
	}
	objects, err := o.read.GetAll(ctx, wholeReplicaSetKind, string(o.Target.Object.GetUID()))
	if err != nil {
		return err
	}
	snapshots := map[string]*workload.Snapshot{}
	sets := make([]workload.ReplicaSet, len(objects))
	for i, object := range objects {
		sets[i] = workload.ReadReplicaSet(object)
		if set := sets[i]; set.Active {
			snapshot, err := o.revisionWith(ctx, set.Template)
			if err != nil {
				return err
			}
			snapshots[snapshot.ID], o.inPlace.Running = snapshot, append(o.inPlace.Running, desired.RunningRevision{ReplicaSet: set, ID: snapshot.ID})
		}
	}
	slices.SortStableFunc(o.inPlace.Running, func(a, b desired.RunningRevision) int { return cmp.Compare(b.Available, a.Available) })

	inTemplate, err := o.revisionWith(ctx, o.Target.Template)
	if err != nil {
		return err
	}
	o.OfPrimary = o.primaryRevision(snapshots, inTemplate, o.findMisleading(objects, sets))
	o.Primary = new(*o.Target)
	o.Primary.State = o.primaryState()
	o.seen.Primary = o.Primary.State
	o.seen.Target.Recreates = o.seen.Primary.Recreates
	if o.OfPrimary == nil {
		return nil
	}
	return o.prepareToStore(ctx, o.OfPrimary)
}

// findMisleading reports whether a held target has a ReplicaSet of the revision that it is meant to run. From zero,
// Kubernetes scales up the one that matches the template, or else the newest.
func (o *observation) findMisleading(objects []*unstructured.Unstructured, sets []workload.ReplicaSet) (hasWanted bool) {
	wanted := o.Snapshots[release.PrimaryRevision(&o.Canary.Status)].Snapshot
	if wanted == nil || !o.Target.State.Paused {
		return false
	}
	at := slices.IndexFunc(sets, func(set workload.ReplicaSet) bool { return set.Template.Equal(wanted.Template) })
	if at < 0 || wanted.Template.Equal(o.Target.Template) {
		return at >= 0
	}
	for i, object := range objects {
		set, older := sets[i], object.GetCreationTimestamp().Time.Before(objects[at].GetCreationTimestamp().Time)
		if i != at && !set.Active && (!older || set.Template.Equal(o.Target.Template)) {
			o.inPlace.Misleading = append(o.inPlace.Misleading, object)
		}
	}
	return true
}

// primaryRevision is the revision that the target is meant to run, if it has begun to, and else the one that serves most.
func (o *observation) primaryRevision(running map[string]*workload.Snapshot, inTemplate *workload.Snapshot, canScaleUp bool) *workload.Snapshot {
	wanted, state := release.PrimaryRevision(&o.Canary.Status), o.Target.State
	switch {
	case running[wanted] != nil:
		return running[wanted]
	case !state.Paused && (inTemplate.ID == wanted || len(running) == 0):
		return inTemplate
	case len(running) > 0:
		return running[o.inPlace.Running[0].ID]
	case state.Replicas == 0 && canScaleUp:
		return o.Snapshots[wanted].Snapshot
	default:
		return nil
	}
}

func (o *observation) primaryState() release.Workload {
	state, held := o.Target.State, workload.IsHeld(o.Target.Object)
	if o.OfPrimary != nil {
		state.Revision = o.OfPrimary.Revision()
	}
	alone := true
	state.ReadyNew = 0
	for _, running := range o.inPlace.Running {
		if running.ID == state.Revision.ID {
			state.ReadyNew = running.Available
		} else {
			alone = false
		}
	}
	state.Rolled = alone && o.OfPrimary != nil && (state.Paused || state.Rolled) && (len(o.inPlace.Running) > 0 || state.Replicas == 0)
	if held && state.Paused {
		state.Paused, state.Trouble = false, "" // Serin resumes it when it is time
	}
	state.Sizing, state.Requested = release.ByOthers, 0
	return state
}
