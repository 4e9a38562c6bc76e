package lint

import (
	"cmp"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/workload"
)

// checkReplicas warns of a StatefulSet that has no pod to spare for a canary.
func (l *linter) checkReplicas() {
	spec := &l.canary.Spec
	source := l.set.Find(l.object, spec.TargetRef.Kind, l.canary.Namespace, spec.TargetRef.Name)
	// A workload without a selector is a Kustomize patch.
	if !spec.Partitioned() || spec.SkipAnalysis || source == nil || !source.Has("spec.selector") {
		return
	}
	replicas, err := strconv.Atoi(cmp.Or(source.Text("spec.replicas"), "1"))
	if err != nil {
		return // a variable, or an error that kubectl reports
	}
	for _, scaler := range l.set.Beside(l.object, workload.AutoscalerKind, workload.ScaledObjectKind) {
		if ref, _, _ := unstructured.NestedStringMap(scaler.Object, "spec", "scaleTargetRef"); ref["kind"] == source.Kind && ref["name"] == source.Name() {
			replicas = int(workload.ReadAutoscaler(scaler, nil).Own.MinReplicas)
		}
	}
	if replicas < 2 {
		l.report(Warning, "spec.targetRef", "names the StatefulSet %s, which can have fewer than 2 replicas, so none stays stable beside a canary and no release starts; give it 2 or more",
			source.Name())
	}
}
