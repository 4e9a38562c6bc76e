package observe

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/review/adoption"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/userroutes"
	"serin.dev/serin/internal/workload"
)

// The kinds that the controller reads, each with the keys under which it lists them.
var (
	CanaryKind        = caches.Kind{GroupVersionKind: flagger.GroupVersion.WithKind("Canary")}
	TemplateKind      = caches.Kind{GroupVersionKind: flagger.GroupVersion.WithKind("MetricTemplate")}
	CommandKind       = caches.Kind{GroupVersionKind: serin.GroupVersion.WithKind("CanaryCommand"), Keys: whole(commandKeys), NamesCanary: true}
	AlertProviderKind = caches.Kind{GroupVersionKind: flagger.GroupVersion.WithKind("AlertProvider")}

	deploymentKind = caches.Kind{GroupVersionKind: workload.DeploymentKind, Keys: whole(podKeys)}
	autoscalerKind = caches.Kind{GroupVersionKind: workload.AutoscalerKind, Keys: whole(autoscalerKeys)}
	SnapshotKind   = caches.Kind{GroupVersionKind: workload.SnapshotKind, Keys: belongsTo}
	serviceKind    = caches.Kind{GroupVersionKind: workload.ServiceKind, Keys: whole(serviceKeys)}

	configKinds = map[string]caches.Kind{
		workload.ConfigMap: {GroupVersionKind: corev1.SchemeGroupVersion.WithKind(workload.ConfigMap), MetadataOnly: true, Keys: belongsTo},
		workload.Secret:    {GroupVersionKind: corev1.SchemeGroupVersion.WithKind(workload.Secret), MetadataOnly: true, Keys: belongsTo},
	}

	// These are watched only once a Canary needs them.
	scaledObjectKind = caches.Kind{GroupVersionKind: workload.ScaledObjectKind, Keys: whole(autoscalerKeys)}
	endpointsKind    = caches.Kind{GroupVersionKind: discoveryv1.SchemeGroupVersion.WithKind("EndpointSlice"), Keys: ofService}
	replicaSetKind   = caches.Kind{GroupVersionKind: appsv1.SchemeGroupVersion.WithKind("ReplicaSet"), MetadataOnly: true, Keys: controlledBy}
	// A release in place needs their templates and their counts too.
	wholeReplicaSetKind = caches.Kind{GroupVersionKind: replicaSetKind.GroupVersionKind, Keys: controlledBy}
	PolicyKind          = caches.Kind{GroupVersionKind: serin.GroupVersion.WithKind("CanaryPolicy"), Keys: func(client.Object) []string { return []string{everyPolicy} }}
	groupKind           = caches.Kind{GroupVersionKind: serin.GroupVersion.WithKind("CanaryGroup"), Keys: whole(memberKeys)}
	overrideKind        = caches.Kind{GroupVersionKind: serin.GroupVersion.WithKind("CanaryOverride"), Keys: whole(commandKeys), NamesCanary: true}
	// OptionalKinds are those that a controller goes without, if the cluster lacks them or its role does not let it read them.
	OptionalKinds = []caches.Kind{PolicyKind, groupKind, overrideKind}
	// Only the pods of StatefulSets are cached.
	PodKind = caches.Kind{GroupVersionKind: workload.PodKind, Keys: controlledBy}

	WatchedKinds = []caches.Kind{
		CanaryKind, TemplateKind, AlertProviderKind, CommandKind, deploymentKind, autoscalerKind, SnapshotKind, serviceKind,
		configKinds[workload.ConfigMap], configKinds[workload.Secret],
	}
)

func whole(keys func(*unstructured.Unstructured) []string) func(client.Object) []string {
	return func(object client.Object) []string {
		if content, ok := object.(*unstructured.Unstructured); ok {
			return keys(content)
		}
		return nil
	}
}

func commandKeys(command *unstructured.Unstructured) []string {
	canary, _, _ := unstructured.NestedString(command.Object, "spec", "canary")
	return []string{canary}
}

// everyPolicy is the one key of them all, as any may come to select a Canary.
const everyPolicy = "all"

func memberKeys(group *unstructured.Unstructured) []string {
	var spec serin.CanaryGroupSpec
	_ = DecodeField(group, "spec", &spec) // the schema has checked it
	var keys []string
	for _, member := range spec.Members {
		keys = append(keys, member.Name)
	}
	return keys
}

// podKeys are the labels of a workload's pods, and the configs that they read.
func podKeys(object *unstructured.Unstructured) []string {
	template := workload.TemplateOf(object)
	var keys []string
	for key, value := range template.Labels() {
		keys = append(keys, podLabelKey(key, value))
	}
	for _, use := range template.ConfigUses() {
		keys = append(keys, use.Key())
	}
	return keys
}

func serviceKeys(service *unstructured.Unstructured) []string {
	return append(adoption.KeysOfService(service), editKeys(service)...)
}

// editKeys find a user's object again that has a Canary's edits, however it has changed since.
func editKeys(object *unstructured.Unstructured) []string {
	var keys []string
	for _, canary := range desired.EditedFor(object) {
		keys = append(keys, editedForKey(canary))
	}
	return keys
}

func editedForKey(canary string) string { return "edited-for:" + canary }

func sendsToKey(service string) string { return "sends-to:" + service }

func podLabelKey(key, value string) string { return key + "=" + value }

func autoscalerKeys(autoscaler *unstructured.Unstructured) []string {
	return []string{workload.Scales(autoscaler)}
}

func belongsTo(object client.Object) []string {
	if canary, ok := object.GetLabels()[workload.CanaryLabel]; ok {
		return []string{canary}
	}
	return nil
}

func ofService(slice client.Object) []string {
	return []string{slice.GetLabels()[discoveryv1.LabelServiceName]}
}

func controlledBy(object client.Object) []string {
	if owner := metav1.GetControllerOf(object); owner != nil {
		return []string{string(owner.UID)}
	}
	return nil
}

func routeKinds(r router.Router) []caches.Kind {
	var kinds []caches.Kind
	for _, kind := range r.Describe().Kinds {
		kinds = append(kinds, routeKind(r, kind))
	}
	for _, kind := range r.Describe().Reads {
		kinds = append(kinds, caches.Kind{GroupVersionKind: kind})
	}
	return kinds
}

func routeKind(r router.Router, kind schema.GroupVersionKind) caches.Kind {
	description := r.Describe()
	if description.Keys == nil && description.ClaimOf == nil {
		return caches.Kind{GroupVersionKind: kind}
	}
	return caches.Kind{GroupVersionKind: kind, Keys: whole(func(object *unstructured.Unstructured) (keys []string) {
		if description.Keys != nil {
			keys = description.Keys(object)
		}
		if description.ClaimOf != nil {
			for _, host := range description.ClaimOf(object).Lookups() {
				keys = append(keys, hostKey(host))
			}
		}
		for _, service := range userroutes.Services(object) {
			keys = append(keys, sendsToKey(service))
		}
		return append(keys, editKeys(object)...)
	})}
}
