package main

import (
	"context"
	"maps"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
)

// reportDeploymentsReady stands in for the Deployment controller and the pods.
func (b *bench) reportDeploymentsReady(ctx context.Context) {
	api := b.cluster.Client
	running := map[string]string{}
	informer := informers.NewSharedInformerFactory(api, 0).Apps().V1().Deployments().Informer()
	_, _ = informer.AddEventHandler(onEachVersion(func(d *appsv1.Deployment) { // it fails only on a stopped informer
		if d.Status.ObservedGeneration == d.Generation {
			return
		}
		// Only a target in place has its ReplicaSets read.
		if b.inPlace() && !d.Spec.Paused && metav1.GetControllerOf(d) == nil {
			running[string(d.UID)] = b.replaceReplicaSet(ctx, d, running[string(d.UID)])
		}
		d, pods := d.DeepCopy(), *d.Spec.Replicas
		d.Status = appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: pods, UpdatedReplicas: pods, ReadyReplicas: pods, AvailableReplicas: pods}
		_, _ = api.AppsV1().Deployments(d.Namespace).UpdateStatus(ctx, d, metav1.UpdateOptions{}) // after a conflict, the next version follows
	}))
	informer.RunWithContext(ctx)
}

// replaceReplicaSet leaves a Deployment with one ready ReplicaSet, and returns its name. Templates differ only in their image's tag.
func (b *bench) replaceReplicaSet(ctx context.Context, d *appsv1.Deployment, earlier string) string {
	_, hash, _ := strings.Cut(d.Spec.Template.Spec.Containers[0].Image, ":")
	name, pods, sets := d.Name+"-"+hash, *d.Spec.Replicas, b.cluster.Client.AppsV1().ReplicaSets(d.Namespace)
	if name == earlier {
		return name
	}
	template := d.Spec.Template.DeepCopy()
	template.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = hash
	set, err := sets.Create(ctx, &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: maps.Clone(template.Labels),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(d, appsv1.SchemeGroupVersion.WithKind("Deployment"))},
		},
		Spec: appsv1.ReplicaSetSpec{Replicas: &pods, Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: *template},
	}, metav1.CreateOptions{})
	if err == nil {
		set.Status = appsv1.ReplicaSetStatus{ObservedGeneration: set.Generation, Replicas: pods, ReadyReplicas: pods, AvailableReplicas: pods}
		_, err = sets.UpdateStatus(ctx, set, metav1.UpdateOptions{})
	}
	if err == nil && earlier != "" {
		err = sets.Delete(ctx, earlier, metav1.DeleteOptions{})
	}
	if err != nil && ctx.Err() == nil {
		report("The stand-in for Kubernetes failed", "%v", err)
	}
	return name
}
