package controller

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	runtimecluster "sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/controller/observe"
	"serin.dev/serin/internal/router/providers"
	"serin.dev/serin/internal/workload"
)

// ManagerOptions are the cache and client settings that the controller depends on.
func ManagerOptions(namespace string) (manager.Options, error) {
	serinsOnly, err := labels.Parse(workload.CanaryLabel)
	if err != nil {
		return manager.Options{}, err
	}
	ofStatefulSets, err := labels.Parse(appsv1.StatefulSetPodNameLabel)
	if err != nil {
		return manager.Options{}, err
	}
	options := manager.Options{
		Cache: cache.Options{
			DefaultTransform: slim,
			NewInformer:      caches.PagingInformers(slim),
			ByObject: map[client.Object]cache.ByObject{
				observe.SnapshotKind.New(): {Label: serinsOnly},
				observe.JobKind.New():      {Label: serinsOnly},
				observe.CronJobKind.New():  {Label: labels.SelectorFromSet(labels.Set{workload.HookLabel: "true"})},
				observe.PodKind.New():      {Label: ofStatefulSets},
			},
			ReaderFailOnMissingInformer: true,
		},
		// A pass that missed its own Apply would repeat it, and begin a drain again.
		Client: client.Options{Cache: &client.CacheOptions{Unstructured: true, EnableReadYourWritesConsistency: new(true)}},
	}
	if namespace != "" {
		options.Cache.DefaultNamespaces = map[string]cache.Config{namespace: {}}
	}
	return options, nil
}

// slim packs whole objects, and drops what is never read. Of metadata alone that includes
// kubectl's last-applied annotation, which repeats a Secret's data.
func slim(object any) (any, error) {
	if content, ok := object.(*unstructured.Unstructured); ok {
		switch content.GroupVersionKind() {
		case observe.CanaryKind.GroupVersionKind:
			content.SetManagedFields(flaggersStatusWrites(content))
		case workload.PodKind:
			workload.TrimPod(content)
		case observe.SnapshotKind.GroupVersionKind, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"):
			content.SetManagedFields(nil)
		}
		return content, caches.Pack(content)
	}
	if metadata, ok := object.(*metav1.PartialObjectMetadata); ok {
		metadata.ManagedFields = nil
		maps.DeleteFunc(metadata.Annotations, func(key, _ string) bool {
			return key != workload.TrackingAnnotation && key != workload.CopyOfAnnotation &&
				key != workload.RolloutAnnotation && key != workload.ReusedAnnotation && key != flagger.AllowFromNamespacesAnnotation
		})
		if len(metadata.Annotations) == 0 {
			metadata.Annotations = nil
		}
	}
	return object, nil
}

// joinMesh moves the routers' kinds to the mesh's cluster, if it has one.
func (r *Reconciler) joinMesh() error {
	if r.options.Mesh == nil {
		return nil
	}
	kinds := sets.New[schema.GroupKind]()
	for _, each := range providers.All() {
		description := each.Describe()
		for _, kind := range description.Kinds {
			if !slices.Contains(description.BesidePods, kind) {
				kinds.Insert(kind.GroupKind())
			}
		}
	}
	shared, err := ManagerOptions(r.options.Namespace)
	if err != nil {
		return err
	}
	return r.cluster.JoinMesh(r.options.Mesh, kinds, func(options *runtimecluster.Options) {
		options.Cache, options.Client = shared.Cache, shared.Client
		options.Cache.ByObject = nil // it names kinds that are not read there
	})
}
