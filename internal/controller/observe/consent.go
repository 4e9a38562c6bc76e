package observe

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/caches"
)

// namespaceKind is watched only once a Canary needs a namespace's labels or annotations.
var namespaceKind = caches.Kind{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Namespace"), MetadataOnly: true}

// agrees reports whether an object of another namespace, which may be nil, or else that whole
// namespace, lets this Canary's namespace in.
func (o *observation) agrees(ctx context.Context, namespace string, object *unstructured.Unstructured) (bool, error) {
	if object != nil && flagger.AllowsNamespace(object.GetAnnotations(), o.Canary.Namespace) {
		return true, nil
	}
	whole, err := o.namespace(ctx, namespace)
	return whole != nil && flagger.AllowsNamespace(whole.Annotations, o.Canary.Namespace), err
}

// namespace is nil if there is none, or if the controller may not see it.
func (o *observation) namespace(ctx context.Context, name string) (*metav1.PartialObjectMetadata, error) {
	if o.from.Namespace != "" {
		return nil, nil
	}
	if visible, err := o.tryKinds(ctx, namespaceKind); !visible {
		return nil, err
	}
	return o.read.In(metav1.NamespaceNone).Metadata(ctx, namespaceKind, name)
}

// otherService is nil if there is none, or if the controller may not see it.
func (o *observation) otherService(ctx context.Context, namespace, name string) (*unstructured.Unstructured, error) {
	if o.from.Namespace != "" || name == "" {
		return nil, nil
	}
	return o.read.In(namespace).Get(ctx, serviceKind, name)
}

// askFor tells the user how to get another namespace's consent.
func (o *observation) askFor(object string) string {
	if o.from.Namespace != "" {
		return "use a controller that watches all namespaces, and so can see that one's consent"
	}
	return "have " + object + " or its Namespace annotated with " + flagger.AllowFromNamespacesAnnotation + ": " + o.Canary.Namespace
}
