package charts_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"serin.dev/serin/lab"
)

const deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "app:%s"}]}}}}`

func TestThePolicyAndTheWebhookHoldTheSamePushes(t *testing.T) {
	t.Parallel()
	l, err := lab.Start(t.Context(), lab.Options{Parts: lab.APIServer, CRDs: []lab.CRDs{lab.GatewayAPI}})
	must(t, err)
	defer l.Stop()
	if l.Helm == "" || l.Kubectl == "" {
		lab.SkipForMissingProgram(t, "the lab has no helm or kubectl")
	}
	cluster{t, l}.kubectl("", "create", "namespace", home)

	// Each installation is confined to the namespace of its name.
	for _, hold := range []string{"webhook", "policy"} {
		t.Run(hold, func(t *testing.T) {
			c := cluster{t, l}
			c.kubectl("", "create", "namespace", hold)
			values := []string{"namespace=" + hold, "hold=" + hold}
			c.install(hold, values...)
			if hold == "webhook" {
				certificate := c.kubectl("", "get", "-n", home, "secret/webhook-serin-hold", "-o", "jsonpath={.data}")
				if c.install(hold, values...); c.kubectl("", "get", "-n", home, "secret/webhook-serin-hold", "-o", "jsonpath={.data}") != certificate {
					t.Error("an upgrade replaced the certificate")
				}
				c.serveWebhook("webhook-serin")
			}
			c.expectPushesHeld(hold)
			c.expectStatefulSetsHeld(hold)
			c.expectPinsKept(hold)
			c.expectOwnersKept(hold)
		})
	}
}

// serveWebhook mounts the chart's certificate, and leads its Service to the controller's process.
func (c cluster) serveWebhook(release string) {
	c.t.Helper()
	secret, err := c.lab.Client.CoreV1().Secrets(home).Get(c.t.Context(), release+"-hold", metav1.GetOptions{})
	must(c.t, err)
	folder := c.t.TempDir()
	for name, content := range secret.Data {
		must(c.t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	listen, err := c.lab.FreeAddress()
	must(c.t, err)
	c.runController(release, "-hold-cert-dir="+folder, fmt.Sprint("-hold-port=", listen.Port()))
	c.kubectl("", "patch", "-n", home, "service/"+release+"-hold", "--type=merge", "-p", fmt.Sprintf(`{"spec": {"type": "ExternalName", "externalName": "%s"}}`, listen.Addr()))
	c.kubectl("", "patch", "mutatingwebhookconfiguration/"+release+"-hold."+home, "--type=json", "-p",
		fmt.Sprintf(`[{"op": "replace", "path": "/webhooks/0/clientConfig/service/port", "value": %[1]d},
		  {"op": "replace", "path": "/webhooks/1/clientConfig/service/port", "value": %[1]d},
		  {"op": "replace", "path": "/webhooks/2/clientConfig/service/port", "value": %[1]d}]`, listen.Port()))
}

func (c cluster) expectPushesHeld(namespace string) {
	ctx, deployments := c.t.Context(), c.lab.Client.AppsV1().Deployments(namespace)
	replace := func(name, tag string, dryRun ...string) (*appsv1.Deployment, error) {
		var object appsv1.Deployment
		must(c.t, yaml.Unmarshal(fmt.Appendf(nil, deployment, name, tag), &object))
		return deployments.Update(ctx, &object, metav1.UpdateOptions{DryRun: dryRun})
	}
	patchAs := func(manager, patch string) (*appsv1.Deployment, error) {
		return deployments.Patch(ctx, "web", types.MergePatchType, []byte(patch), metav1.PatchOptions{FieldManager: manager})
	}
	after := func(what, want string) func(*appsv1.Deployment, error) {
		return func(d *appsv1.Deployment, err error) {
			c.t.Helper()
			must(c.t, err)
			if got := fmt.Sprintf("paused %t, held by %s, asked for %s", d.Spec.Paused, d.Labels["serin.dev/held-by"], d.Annotations["serin.dev/asked-for"]); got != want {
				c.t.Errorf("after %s: %s; want %s", what, got, want)
			}
		}
	}
	for _, name := range []string{"web", "other"} {
		c.kubectl(fmt.Sprintf(deployment, name, "v1"), "create", "-n", namespace, "-f", "-")
	}
	after("the mark", "paused false, held by web, asked for abc")(patchAs("serin", `{"metadata": {"labels": {"serin.dev/held-by": "web"}, "annotations": {"serin.dev/asked-for": "abc"}}}`))
	c.await("the hold to take effect", func() bool {
		d, err := replace("web", "v2", metav1.DryRunAll)
		return err == nil && d.Spec.Paused
	})

	after("a push to an unmarked Deployment", "paused false, held by , asked for ")(replace("other", "v2"))
	after("a revert to what Serin has put in", "paused false, held by web, asked for ")(patchAs("helm", `{"spec": {"minReadySeconds": 1}}`))
	after("a replace that changes no pod", "paused false, held by web, asked for ")(replace("web", "v1"))
	after("a push", "paused true, held by web, asked for ")(replace("web", "v2"))
	after("the same push again", "paused true, held by web, asked for ")(replace("web", "v2"))
	after("a sync of paused: false", "paused true, held by web, asked for ")(patchAs("gitops", `{"spec": {"paused": false}}`))
	const resume = `{"spec": {"paused": null}, "metadata": {"annotations": {"serin.dev/held": null}}}`
	c.await("kubectl rollout resume to be refused", func() bool {
		_, err := deployments.Patch(ctx, "web", types.MergePatchType, []byte(resume), metav1.PatchOptions{FieldManager: "kubectl-rollout", DryRun: []string{metav1.DryRunAll}})
		return err != nil && strings.Contains(err.Error(), "serin promote --full")
	})
	after("Serin's resume", "paused false, held by web, asked for ")(patchAs("serin-edit", resume))
}

const statefulSet = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {updateStrategy: {type: %s}, selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: app, image: "app:%s"}]}}}}`

func (c cluster) expectStatefulSetsHeld(namespace string) {
	ctx, sets := c.t.Context(), c.lab.Client.AppsV1().StatefulSets(namespace)
	replace := func(strategy, tag string) (*appsv1.StatefulSet, error) {
		var object appsv1.StatefulSet
		must(c.t, yaml.Unmarshal(fmt.Appendf(nil, statefulSet, strategy, tag), &object))
		return sets.Update(ctx, &object, metav1.UpdateOptions{})
	}
	patchAs := func(manager, patch string) (*appsv1.StatefulSet, error) {
		return sets.Patch(ctx, "db", types.MergePatchType, []byte(patch), metav1.PatchOptions{FieldManager: manager})
	}
	after := func(what string, partition int32) func(*appsv1.StatefulSet, error) {
		return func(s *appsv1.StatefulSet, err error) {
			c.t.Helper()
			must(c.t, err)
			if update := s.Spec.UpdateStrategy.RollingUpdate; update == nil || *update.Partition != partition || s.Labels["serin.dev/held-by"] != "db" {
				c.t.Errorf("after %s: %v with the labels %v; want the partition %d", what, update, s.Labels, partition)
			}
		}
	}
	const setPartition = `{"spec": {"updateStrategy": {"rollingUpdate": {"partition": %d}}}}`
	c.kubectl(fmt.Sprintf(statefulSet, "RollingUpdate", "v1"), "create", "-n", namespace, "-f", "-")
	c.kubectl("", "label", "-n", namespace, "statefulset/db", "serin.dev/held-by=db")

	after("a push", math.MaxInt32)(replace("RollingUpdate", "v2"))
	after("Serin's step", 2)(patchAs("serin-edit", fmt.Sprintf(setPartition, 2)))
	after("a sync of partition: 0", 2)(patchAs("gitops", fmt.Sprintf(setPartition, 0)))
	after("the same push again", 2)(replace("RollingUpdate", "v2"))
	after("a push in mid-step", math.MaxInt32)(replace("RollingUpdate", "v3"))
	if _, err := replace("OnDelete", "v3"); err == nil || !strings.Contains(err.Error(), "needs the update strategy RollingUpdate") {
		c.t.Errorf("a change to OnDelete was answered with %v", err)
	}
}

func (c cluster) expectPinsKept(namespace string) {
	ctx, services := c.t.Context(), c.lab.Client.CoreV1().Services(namespace)
	const edited = `{serin.dev/edits: '{"web":"pinned"}'}`
	write := func(manager, annotations, selector string) string {
		var object corev1.Service
		must(c.t, yaml.Unmarshal(fmt.Appendf(nil, `{metadata: {name: web, annotations: %s}, spec: {selector: %s, ports: [{port: 80}]}}`, annotations, selector), &object))
		written, err := services.Update(ctx, &object, metav1.UpdateOptions{FieldManager: manager})
		must(c.t, err)
		return fmt.Sprint(written.Spec.Selector, " ", written.Annotations["serin.dev/edits"])
	}
	c.kubectl("", "create", "-n", namespace, "service", "clusterip", "web", "--tcp=80")
	c.await("a replace to keep the pin", func() bool {
		write("serin", edited, "{app: web, pod-template-hash: abc}")
		return write("kubectl-replace", "null", "{app: web}") == `map[app:web pod-template-hash:abc] {"web":"pinned"}`
	})

	for _, story := range []struct{ what, annotations, before, manager, selector, want string }{
		{"a sync of a StatefulSet's Service", edited, "{app: web, controller-revision-hash: abc}", "helm", "{app: web}", "map[app:web controller-revision-hash:abc] "},
		{"a change to other pods", edited, "{app: web, pod-template-hash: abc}", "helm", "{app: other}", "map[app:other] "},
		{"a narrower selector", edited, "{app: web, pod-template-hash: abc}", "helm", "{app: web, zone: a}", "map[app:web zone:a] "},
		{"the end of the selector", edited, "{app: web, pod-template-hash: abc}", "helm", "null", "map[] "},
		{"Serin's own write", edited, "{app: web, pod-template-hash: abc}", "serin-edit", "{app: web}", "map[app:web] "},
		{"the end of somebody else's pin", "null", "{app: web, pod-template-hash: abc}", "helm", "{app: web}", "map[app:web] "},
	} {
		write("serin", story.annotations, story.before)
		if got := write(story.manager, story.annotations, story.selector); !strings.HasPrefix(got, story.want) {
			c.t.Errorf("after %s: %s; want %s", story.what, got, story.want)
		}
	}
}

// The controller may die right after an edit, so Helm's next apply must meet no conflict without a further write.
func (c cluster) expectOwnersKept(namespace string) {
	for _, story := range []struct{ manifest, edit string }{
		{`{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {selector: {app: web}, ports: [{port: 80}]}}`,
			`{"spec": {"selector": {"pod-template-hash": "abc"}}}`},
		{fmt.Sprintf(deployment, "shop", "v2"), `{"spec": {"template": {"spec": {"containers": [{"name": "app", "image": "app:v1"}]}}}}`},
		{`{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: shop}, spec: {rules: [{backendRefs: [{name: shop, port: 80}]}]}}`,
			`{"spec": {"rules": [{"backendRefs": [{"name": "shop-canary", "port": 80}]}]}}`},
	} {
		apply := func(flags ...string) {
			c.kubectl(story.manifest, append([]string{"apply", "-n", namespace, "--server-side", "--field-manager=helm", "-f", "-"}, flags...)...)
		}
		c.await("an edit to leave the fields with Helm", func() bool {
			apply("--force-conflicts") // takes back a try that came before the hold was in effect
			managers, err := c.tryKubectl(story.manifest, "patch", "-n", namespace, "-f", "-", "--type=merge", "-p", story.edit,
				"--field-manager=serin-edit", "-o", "jsonpath={.metadata.managedFields[*].manager}")
			return err == nil && managers == "helm"
		})
		apply()
	}
}
