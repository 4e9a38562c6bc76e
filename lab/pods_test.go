package lab_test

import (
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"serin.dev/serin/lab/kubelet"
	"serin.dev/serin/lab/load"
)

func aPodWaitsForItsConfiguration(s *scene) {
	web := app("web", "v1", corev1.EnvVar{Name: kubelet.EnvMessageFile, Value: "/config/greeting"})
	pod := &web.Spec.Template.Spec
	settings := corev1.LocalObjectReference{Name: "settings"}
	pod.Volumes = []corev1.Volume{{Name: "config", VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: settings}}}}
	pod.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "config", MountPath: "/config"}}
	pod.Containers[0].EnvFrom = []corev1.EnvFromSource{
		{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: settings}},
		{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "absent"}, Optional: new(true)}},
	}
	core, named := s.lab.Client.CoreV1(), metav1.ObjectMeta{Name: settings.Name}
	_, err := core.Secrets(s.namespace).Create(s.Context(), &corev1.Secret{ObjectMeta: named, StringData: map[string]string{"VERSION": "secret"}}, metav1.CreateOptions{})
	must(s.T, err)

	s.deploy(web)
	s.awaitWaitingPod("web", "CreateContainerConfigError")

	_, err = core.ConfigMaps(s.namespace).Create(s.Context(), &corev1.ConfigMap{ObjectMeta: named, BinaryData: map[string][]byte{"greeting": []byte("hello")}}, metav1.CreateOptions{})
	must(s.T, err)
	s.awaitReadyPods("web", 1)
	must(s.T, core.ConfigMaps(s.namespace).Delete(s.Context(), settings.Name, metav1.DeleteOptions{}))

	answer, err := load.Target{Address: s.podAddress("web")}.Get(s.Context())
	if err != nil || answer.Version != "secret" || answer.Message != "hello" {
		s.Errorf("got %+v, %v; want the version from the Secret and the message from the file", answer, err)
	}
}

func podsFailOnDemand(s *scene) {
	allowStart := s.lab.Kubelet.PreventStart(kubelet.PodsOf(s.namespace, "", "v2"))
	s.deploy(app("old", "v1"))
	s.deploy(app("new", "v2"))
	s.awaitReadyPods("old", 1)
	s.awaitWaitingPod("new", "ImagePullBackOff")

	allowStart()
	s.awaitEndpoints("new", 1)

	heal := s.lab.Kubelet.MakeUnready(kubelet.PodsOf(s.namespace, "old", ""))
	s.awaitReadyPods("old", 0)
	s.awaitEndpoints("old", 0)

	heal()
	s.awaitEndpoints("old", 1)
}

func aDeletedPodFinishesItsRequests(s *scene) {
	s.deploy(app("web", "v1", corev1.EnvVar{Name: kubelet.EnvLatency, Value: "3s"}))
	s.awaitReadyPods("web", 1)
	slow, err := load.Start(s.Context(), load.Options{Target: load.Target{Address: s.podAddress("web")}, MaxRequests: 1})
	must(s.T, err)
	time.Sleep(time.Second) // nothing shows that the request has arrived

	s.patch("web", `{"spec": {"replicas": 0}}`)

	if tally := slow.Wait(); tally.OK["v1"] != 1 {
		s.Errorf("want the request answered; got %v", tally)
	}
	await(s.T, "the pod to be gone", func() bool { return len(s.pods("web")) == 0 })
}

func anAutoscalerEnforcesItsMinimum(s *scene) {
	s.deploy(app("web", "v1"))
	_, err := s.lab.Client.AutoscalingV2().HorizontalPodAutoscalers(s.namespace).Create(s.Context(), &autoscalingv2.HorizontalPodAutoscaler{
		ObjectMeta: metav1.ObjectMeta{Name: "web"},
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"},
			MinReplicas:    new(int32(3)),
			MaxReplicas:    5,
		},
	}, metav1.CreateOptions{})
	must(s.T, err)

	s.awaitReadyPods("web", 3)
}

func aQuotaHoldsPodsBack(s *scene) {
	web := app("web", "v1")
	web.Spec.Replicas = new(int32(2))
	s.deploy(web)
	s.awaitReadyPods("web", 2)
	_, err := s.lab.Client.CoreV1().ResourceQuotas(s.namespace).Create(s.Context(), &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Name: "pods"},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("2")}},
	}, metav1.CreateOptions{})
	must(s.T, err)
	// Kubernetes counts and admits from caches, so a quota is sure to hold only once it has refused a pod.
	await(s.T, "the quota to take effect", func() bool {
		another := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "another"}, Spec: web.Spec.Template.Spec}
		_, err := s.lab.Client.CoreV1().Pods(s.namespace).Create(s.Context(), another, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err != nil && strings.Contains(err.Error(), "exceeded quota")
	})

	s.patch("web", `{"spec": {"replicas": 3}}`)

	await(s.T, "two pods to run and the third to be refused", func() bool {
		status := s.status("web")
		for _, condition := range status.Conditions {
			if condition.Reason == "FailedCreate" {
				return status.ReadyReplicas == 2
			}
		}
		return false
	})
}

func (s *scene) awaitWaitingPod(deployment, reason string) {
	s.Helper()
	await(s.T, "a pod of "+deployment+" in "+reason, func() bool {
		for _, pod := range s.pods(deployment) {
			for _, container := range pod.Status.ContainerStatuses {
				return container.State.Waiting != nil && container.State.Waiting.Reason == reason
			}
		}
		return false
	})
}

func (s *scene) awaitEndpoints(service string, count int) {
	s.Helper()
	await(s.T, "the endpoints of "+service, func() bool {
		list, err := s.lab.Client.DiscoveryV1().EndpointSlices(s.namespace).
			List(s.Context(), metav1.ListOptions{LabelSelector: "kubernetes.io/service-name=" + service})
		return err == nil && len(list.Items) == 1 && len(list.Items[0].Endpoints) == count
	})
}
