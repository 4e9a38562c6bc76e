package observe

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/workload"
)

// rememberedTemplates is far above the number of revisions that any cluster's StatefulSets have pods of.
const rememberedTemplates = 5000

// observePartition goes by the pods, as a StatefulSet's status does not say of which revision the ready ones are.
func (o *observation) observePartition(ctx context.Context) error {
	var err error
	if o.partitioned.Autoscalers, err = o.autoscalersOf(ctx, o.Canary.Spec.TargetRef.Name, &release.Workload{}); err != nil || o.Target == nil {
		o.seen.Target = release.Workload{Exists: true, Rolled: true}
		return err
	}
	objects, err := o.ownedByTarget(ctx, PodKind)
	if err != nil {
		return err
	}
	sides, set, inTemplate := &o.partitioned, o.Target.Set, o.revisionWith(o.Target.Template)
	hashes := []string{set.Current, set.Update}
	for _, object := range objects {
		pod := workload.ReadPod(object)
		sides.Pods, hashes = append(sides.Pods, pod), append(hashes, pod.Hash)
	}
	slices.SortFunc(sides.Pods, func(a, b workload.Pod) int { return cmp.Compare(a.Ordinal, b.Ordinal) })

	sides.Revisions = map[string]*workload.Snapshot{"": nil}
	if set.Observed {
		sides.Revisions[set.Update] = inTemplate
	}
	for _, hash := range hashes {
		if _, known := sides.Revisions[hash]; !known {
			if sides.Revisions[hash], err = o.revisionOfSet(ctx, hash); err != nil {
				return err
			}
		}
	}

	sides.Show(&o.World, inTemplate, &o.seen)
	if o.seen.ChecksMissing != "" && !o.Canary.Spec.SkipAnalysis {
		o.warnings = append(o.warnings, flagger.Findingf("TooFewReplicas", "%s", o.seen.ChecksMissing))
	}
	if o.Canary.Status.Stable == nil && !workload.IsHeld(o.Target.Object) && !sides.RunsOneRevision(o.Target) {
		o.obstruct("RolloutUnderWay", "%s is in the middle of a rollout, so neither revision can be taken for the stable one; let that finish, or take it back", o.Target)
	}
	return nil
}

// revisionOfSet opens a ControllerRevision of the StatefulSet's own. Those are not cached, and never change.
func (o *observation) revisionOfSet(ctx context.Context, name string) (*workload.Snapshot, error) {
	key := string(o.Target.Object.GetUID()) + "/" + name
	remembered, _ := o.from.templates.Get(key)
	template, known := remembered.(workload.Template)
	if !known {
		revision := &unstructured.Unstructured{}
		revision.SetGroupVersionKind(workload.SnapshotKind)
		if err := o.from.Live.Get(ctx, types.NamespacedName{Namespace: o.Canary.Namespace, Name: name}, revision); err != nil {
			return nil, client.IgnoreNotFound(err)
		}
		template = workload.TemplateInRevision(revision)
		o.from.templates.Add(key, template)
	}
	return o.revisionWith(template), nil
}
