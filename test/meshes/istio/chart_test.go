package istio

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/lab"
)

// chart is the app that helm create writes, with an autoscaler, a second port, a route, a second Service and policies.
type chart struct {
	*app
	folder string
	// values are those of the latest push, which deliver takes to the cluster.
	values  string
	deliver func()
	// rendered keeps what helm template made of each set of values.
	rendered map[string]string
}

// newChart installs nothing yet.
func newChart(t *testing.T, namespace string) *chart {
	t.Helper()
	if theLab.Helm == "" {
		lab.SkipForMissingProgram(t, "there is no helm")
	}
	canary := strings.ReplaceAll(read(t, "testdata/chart/canary.yaml"), "NAMESPACE", namespace)
	c := &chart{app: deploy(t, namespace, canary), folder: filepath.Join(t.TempDir(), "web"), rendered: map[string]string{}}
	c.run(theLab.Helm, "create", c.folder)
	c.editTemplate("deployment.yaml", "          ports:\n", `          lifecycle: {preStop: {sleep: {seconds: 5}}}
          env: [{name: ERROR_RATE, value: {{ .Values.errorRate | quote }}}, {name: STARTUP, value: {{ .Values.startup }}}]
          ports:
            - {name: grpc, containerPort: 50051}
`)
	c.editTemplate("service.yaml", "targetPort: http", "targetPort: 8080") // the lab's istiod knows no port by name
	c.editTemplate("service.yaml", "  selector:\n", "    - {name: grpc, port: 50051}\n  selector:\n")
	c.editTemplate("hpa.yaml", "  metrics:\n", "  behavior: {scaleDown: {stabilizationWindowSeconds: 4}}\n  metrics:\n")
	check(t, os.WriteFile(filepath.Join(c.folder, "templates", "additions.yaml"), []byte(read(t, "testdata/chart/additions.yaml")), 0o600))
	return c
}

func (c *chart) editTemplate(name, old, replacement string) {
	c.t.Helper()
	path := filepath.Join(c.folder, "templates", name)
	before, after, found := strings.Cut(read(c.t, path), old)
	if !found {
		c.t.Fatalf("helm create wrote no %q in %s", old, name)
	}
	check(c.t, os.WriteFile(path, []byte(before+replacement+after), 0o600))
}

// run requires that a program succeeds in the app's namespace.
func (c *chart) run(program string, args ...string) string {
	c.t.Helper()
	command := exec.CommandContext(c.t.Context(), program, append(args, "--kubeconfig", theLab.Kubeconfig, "--namespace", c.key.Namespace)...)
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		c.t.Fatalf("%s %s: %v\n%s", filepath.Base(program), args[0], err, &complaints)
	}
	return string(output)
}

func (c *chart) helm(args ...string) string {
	c.t.Helper()
	return c.run(theLab.Helm, append(args, "web", c.folder, "--values", "testdata/chart/values.yaml", "--set", c.values)...)
}

func (c *chart) render() string {
	c.t.Helper()
	if c.rendered[c.values] == "" {
		c.rendered[c.values] = c.helm("template", "--skip-tests")
	}
	return c.rendered[c.values]
}

func (c *chart) deliverByHelm() { c.deliver = func() { c.helm("upgrade", "--install") } }

// upgrade pushes a version, with further values as helm's --set takes them.
func (c *chart) upgrade(version string, values ...string) {
	c.t.Helper()
	c.values = strings.Join(append(values, "image.tag="+version), ",")
	c.deliver()
}

func (c *chart) awaitOutcome(number int64, want flagger.Outcome) {
	c.t.Helper()
	c.await(fmt.Sprint("the end of release ", number), func(s *flagger.CanaryStatus) bool { return len(s.History) > 0 && s.History[0].Number >= number })
	for _, record := range c.status().History {
		if record.Number == number && record.Outcome != want {
			c.t.Fatalf("release %d ended as %s, want %s: %s", number, record.Outcome, want, record.Message)
		}
	}
}

// awaitPods waits until just so many pods of each version serve, and returns their names.
func (c *chart) awaitPods(want map[string]int) (names []string) {
	c.t.Helper()
	eventually(c.t, func() error {
		var pods corev1.PodList
		check(c.t, cluster.List(c.t.Context(), &pods, client.InNamespace(c.key.Namespace)))
		got := map[string]int{}
		names = nil
		for _, pod := range pods.Items {
			if isServing(pod) {
				got[strings.TrimPrefix(pod.Spec.Containers[0].Image, "app:")]++
				names = append(names, pod.Name)
			}
		}
		if !maps.Equal(got, want) {
			return fmt.Errorf("the pods are %v, want %v", got, want)
		}
		return nil
	})
	return names
}

// awaitSpecs waits until each object has the spec that the chart would give a new one, and returns them as they are stored.
func (c *chart) awaitSpecs(paused bool) (objects []*unstructured.Unstructured) {
	c.t.Helper()
	for _, written := range decode(c.t, c.key.Namespace, c.render()) {
		key, stored := client.ObjectKeyFromObject(written), written.DeepCopy()
		written.SetName("as-written")
		check(c.t, cluster.Create(c.t.Context(), written, client.DryRunAll))
		if written.GetKind() == "Deployment" && paused {
			check(c.t, unstructured.SetNestedField(written.Object, true, "spec", "paused"))
		}
		eventually(c.t, func() error {
			check(c.t, cluster.Get(c.t.Context(), key, stored))
			if diff := cmp.Diff(chosenSpec(written), chosenSpec(stored)); diff != "" {
				return fmt.Errorf("%s %s is not as written (-written +stored):\n%s", stored.GetKind(), key.Name, diff)
			}
			return nil
		})
		objects = append(objects, stored)
	}
	return objects
}

// awaitAsWritten also waits until nothing of Serin's is in their metadata, but for some marks on the Deployment.
func (c *chart) awaitAsWritten(paused bool, marks ...string) {
	c.t.Helper()
	eventually(c.t, func() error {
		for _, object := range c.awaitSpecs(paused) {
			isTarget := object.GetKind() == "Deployment"
			if traces := tracesOfSerin(object); isTarget && !slices.Equal(traces, marks) || !isTarget && len(traces) > 0 {
				return fmt.Errorf("%s %s has %v", object.GetKind(), object.GetName(), traces)
			}
		}
		return nil
	})
}

// chosenSpec leaves out what the cluster allots.
func chosenSpec(object *unstructured.Unstructured) map[string]any {
	spec, _, _ := unstructured.NestedMap(object.Object, "spec")
	for _, field := range []string{"replicas", "clusterIP", "clusterIPs"} {
		delete(spec, field)
	}
	return spec
}

// tracesOfSerin are its labels, its annotations, those that it sets for Flux, and its name among the field managers.
func tracesOfSerin(object *unstructured.Unstructured) (traces []string) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(object.GetLabels())), maps.Keys(object.GetAnnotations()))
	for _, entry := range object.GetManagedFields() {
		keys = append(keys, entry.Manager)
	}
	for _, key := range keys {
		if strings.HasPrefix(key, "serin") || strings.Contains(key, "fluxcd") && object.GetAnnotations()[key] != "" {
			traces = append(traces, key)
		}
	}
	slices.Sort(traces)
	return traces
}
