package lab

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"serin.dev/serin/lab/internal/programs"
	"serin.dev/serin/lab/kubelet"
)

func (l *Lab) startKubelet(ctx context.Context) error {
	var err error
	if l.Kubelet, err = kubelet.Start(ctx, l.Config, l.options.Logf); err != nil {
		return err
	}
	l.scrapeTargets = append(l.scrapeTargets, l.Kubelet.MetricsAddress())
	return l.onStop(l.Kubelet.Stop)
}

func (l *Lab) startControllerManager(ctx context.Context) error {
	process, err := l.launch(ctx, programs.ControllerManager,
		"--kubeconfig="+l.Kubeconfig,
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=500",
		"--kube-api-burst=1000",
		"--controllers=deployment,replicaset,statefulset,daemonset,job,garbagecollector,namespace,horizontalpodautoscaling,resourcequota",
		"--horizontal-pod-autoscaler-sync-period=1s",
		// A pod that goes just as a new quota is first counted stays in the count until this period ends.
		"--resource-quota-sync-period=1s",
	)
	if err != nil {
		return err
	}

	// It has no port to ask, so it is ready when it acts.
	deployments := l.Client.AppsV1().Deployments(metav1.NamespaceSystem)
	probe, err := deployments.Create(ctx, probeDeployment(), metav1.CreateOptions{})
	if err != nil {
		return err
	}
	err = awaitReady(ctx, process, func(ctx context.Context) error {
		current, err := deployments.Get(ctx, probe.Name, metav1.GetOptions{})
		if err == nil && current.Status.ObservedGeneration == 0 {
			return errors.New("a new Deployment has not been noticed")
		}
		return err
	})
	if err != nil {
		return err
	}
	return deployments.Delete(ctx, probe.Name, metav1.DeleteOptions{})
}

func probeDeployment() *appsv1.Deployment {
	labels := map[string]string{"app": "probe"}
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: "probe"},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(0)),
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "probe", Image: "probe"}}},
			},
		},
	}
}
