package charts_test

import (
	"fmt"
	"io"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"serin.dev/serin/internal/controller/daemon"
)

func uninstalls(c cluster) {
	for release, values := range map[string][]string{"everywhere": nil, "confined": {"namespace=shop"}} {
		c.install(release, values...)
		c.kubectl(fmt.Sprintf(orphan, release), "create", "-n", "shop", "-f", "-")
		c.kubectl("", "patch", "canary", release, "-n", "shop", "--type=merge", "-p", `{"metadata":{"finalizers":["finalizer.flagger.app"]}}`)

		hook := c.uninstall(release)

		c.kubectl("", "delete", "canary", release, "-n", "shop", "--timeout=20s")
		c.expectNoRefusals(hook)
		if left := c.kubectl("", "get", "-A", "-o", "name", "jobs,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings"); strings.Contains(left, hook) {
			c.t.Errorf("%s is left among:\n%s", hook, left)
		}
	}
}

// uninstall returns the name of the hook that it has run.
func (c cluster) uninstall(release string) string {
	c.t.Helper()
	ended := make(chan error, 1)
	go func() {
		output, err := c.helm("uninstall", release, "-n", home, "--timeout=2m")
		if err != nil {
			err = fmt.Errorf("helm uninstall: %w\n%s", err, output)
		}
		ended <- err
	}()
	hook := release + "-serin-uninstall"
	c.runJob(hook)
	must(c.t, <-ended)
	return hook
}

// runJob does the part of a kubelet and of the Job controller: it runs the program with the pod's
// arguments and account, and reports its success.
func (c cluster) runJob(name string) {
	c.t.Helper()
	ctx, jobs := c.t.Context(), c.lab.Client.BatchV1().Jobs(home)
	var pod corev1.PodSpec
	c.await("the Job "+name, func() bool {
		job, err := jobs.Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			pod = job.Spec.Template.Spec
		}
		return err == nil
	})
	_, err := c.lab.Client.CoreV1().Pods(home).Create(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: pod},
		metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	must(c.t, err) // the namespace admits only restricted pods

	kubeconfig, err := c.lab.ServiceAccountKubeconfig(ctx, home, pod.ServiceAccountName)
	must(c.t, err)
	var said strings.Builder
	if code := daemon.Main(ctx, append(pod.Containers[0].Args, "-kubeconfig="+kubeconfig), io.Discard, &said); code != 0 {
		c.t.Fatalf("the Job exits with %d:\n%s", code, said.String())
	}
	c.kubectl("", "patch", "job", name, "-n", home, "--subresource=status", "--type=merge", "-p", `{"status": {
		"succeeded": 1, "startTime": "2026-01-01T00:00:00Z", "completionTime": "2026-01-01T00:00:05Z",
		"conditions": [{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]}}`)
}
