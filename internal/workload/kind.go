package workload

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/fields"
)

// Kind states what sets one kind of target apart. The release of all is written once.
type Kind struct {
	schema.GroupVersionKind
	// RunsPods is true if its template is a pod template, and its primary a second set of pods.
	RunsPods bool
	// TemplateField holds the revision, and SizeField the size, if the kind has one.
	TemplateField, SizeField fields.Path

	read func(*unstructured.Unstructured) (*Workload, error)
	// place gives an object a template, and resize a size.
	place  func(*unstructured.Unstructured, Template)
	resize func(*unstructured.Unstructured, int32)
}

func kinds() []Kind { return []Kind{deployments(), statefulSets(), daemonSets(), plainServices()} }

// KindOf returns the kind that a Canary targets, or false if Serin cannot release it.
func KindOf(spec *flagger.CanarySpec) (Kind, bool) {
	if spec.TargetsKnative() {
		return knativeServices(), true
	}
	return kindNamed(spec.TargetRef.Kind)
}

func kindNamed(name string) (Kind, bool) {
	for _, kind := range kinds() {
		if kind.Kind == name {
			return kind, true
		}
	}
	return Kind{}, false
}

// Read states the facts of a workload. It returns nil for nil.
func Read(object *unstructured.Unstructured) (*Workload, error) {
	if object == nil {
		return nil, nil
	}
	kind, known := kindNamed(object.GetKind())
	if object.GroupVersionKind() == KnativeKind {
		kind = knativeServices()
	}
	if !known {
		return nil, fmt.Errorf("a %s is not a kind that Serin can release", object.GetKind())
	}
	w, err := kind.read(object)
	if err != nil {
		return nil, fmt.Errorf("decoding %s %s: %w", kind.Kind, object.GetName(), err)
	}
	w.Kind = kind
	return w, nil
}

// Resize sets the size of a rendered workload.
func Resize(object *unstructured.Unstructured, replicas int32) {
	if kind, _ := kindNamed(object.GetKind()); kind.resize != nil {
		kind.resize(object, replicas)
	}
}

// Resized is the workload's object at another size.
func (w *Workload) Resized(replicas int32) *unstructured.Unstructured {
	object := w.Object.DeepCopy()
	Resize(object, replicas)
	return object
}

// Running is the workload's object with another template.
func (w *Workload) Running(template Template) *unstructured.Unstructured {
	object := w.Object.DeepCopy()
	w.Kind.place(object, template.clone())
	return object
}
