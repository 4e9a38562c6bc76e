package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/fields"
	"serin.dev/serin/lab"
)

// chart is the app that helm create writes, with a second port, a route of three rules, a second Service and policies.
type chart struct {
	*app
	folder string
}

var chartLabels = map[string]string{"app.kubernetes.io/instance": "web"}

// needsHold is for stories in place, as Serin's own chart installs the hold.
func (s *scene) needsHold() *scene {
	if cluster.Helm == "" {
		lab.SkipForMissingProgram(s.T, "there is no helm")
	}
	return s
}

func (s *scene) installChart() *chart {
	s.Helper()
	c := &chart{app: s.needsHold().app("web"), folder: filepath.Join(s.TempDir(), "web")}
	s.installServiceMonitors()
	s.app("files").deploy(1)
	s.apply(`{apiVersion: v1, kind: Service, metadata: {name: files}, spec: {selector: {app: files}, ports: [{port: 9898}]}}`)

	c.helm("create", c.folder)
	c.edit("deployment.yaml", "          ports:\n", "          "+graceful+`
          env: [{name: ERROR_RATE, value: {{ .Values.errorRate | quote }}}]
          ports:
            - {name: grpc, containerPort: 50051}
`)
	c.edit("service.yaml", "  selector:\n", "    - {name: grpc, port: 50051, targetPort: grpc}\n  selector:\n")
	additions, err := os.ReadFile("testdata/chart-additions.yaml")
	s.must(err)
	s.must(os.WriteFile(filepath.Join(c.folder, "templates", "additions.yaml"), additions, 0o600))
	c.upgrade("v1", 0)
	s.await("the app's pods", func() bool { return c.target().Status.ReadyReplicas == 2 })
	return c
}

func (c *chart) edit(template, old, replacement string) {
	c.Helper()
	path := filepath.Join(c.folder, "templates", template)
	text, err := os.ReadFile(path)
	c.must(err)
	c.expectText(template, string(text), old)
	c.must(os.WriteFile(path, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600))
}

func (c *chart) helm(args ...string) {
	c.Helper()
	output, err := exec.CommandContext(c.Context(), cluster.Helm, append(args, "--kubeconfig", cluster.Kubeconfig, "--namespace", c.namespace)...).CombinedOutput()
	if err != nil {
		c.Fatalf("helm %s: %v\n%s", args[0], err, output)
	}
}

func (c *chart) upgrade(tag string, errorRate float64) {
	c.Helper()
	c.helm("upgrade", "--install", "web", c.folder, "--set", fmt.Sprintf("image.repository=app,image.tag=%s,errorRate=%v", tag, errorRate),
		"--set", "service.port=9898,autoscaling.enabled=true,autoscaling.minReplicas=2,autoscaling.maxReplicas=4")
}

// specs are those of the chart's objects but the Deployment.
func (c *chart) specs() string {
	c.Helper()
	var specs []string
	for _, object := range [][2]string{
		{"Service", "web"}, {"Service", "internal"}, {"HTTPRoute", "front"}, {"HorizontalPodAutoscaler", "web"},
		{"policy/v1 PodDisruptionBudget", "web"}, {"networking.k8s.io/v1 NetworkPolicy", "web"}, {"monitoring.coreos.com/v1 ServiceMonitor", "web"},
	} {
		specs = append(specs, c.field(object[0], object[1], "spec"), c.field(object[0], object[1], "metadata", "annotations"))
	}
	return strings.Join(specs, "\n")
}

// running lists the images of the pods with some labels, one for each pod.
func (s *scene) running(selector map[string]string) string {
	s.Helper()
	var images []string
	for _, pod := range s.pods(selector) {
		images = append(images, pod.Spec.Containers[0].Image)
	}
	slices.Sort(images)
	return strings.Join(images, " ")
}

func (s *scene) awaitRunning(selector map[string]string, images string) {
	s.Helper()
	s.await("the pods to be "+images, func() bool { return s.running(selector) == images })
}

func (s *scene) podNames(selector map[string]string) string {
	s.Helper()
	var names []string
	for _, pod := range s.pods(selector) {
		names = append(names, pod.Name)
	}
	return strings.Join(names, " ")
}

// expectNeverSerins fails the story if Serin owns a field of an object even for a moment, in which a helm upgrade would fail.
func (s *scene) expectNeverSerins(kind, name string) {
	s.Helper()
	managers := s.watch(kind, name, func(object *unstructured.Unstructured) string {
		return fmt.Sprint(fields.Managers(object, nil))
	})
	s.Cleanup(func() {
		if seen := managers(); seen == "" || strings.Contains(seen, "serin") {
			s.Errorf("the managers of %s %s were %s", kind, name, seen)
		}
	})
}
