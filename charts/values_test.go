package charts_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// habits are what values files for Flagger's chart tend to have, from several of its versions.
const habits = `
logLevel: warning
annotations: {team: platform}
image: {pullSecret: null}
serviceMonitor: {labels: null}
additionalVolumes: {}
crd: {create: false}
rbac: {pspEnabled: false}
leaderElection: {enabled: false, replicaCount: 1}
prometheus: {install: false, pullSecret: null, securityContext: {enabled: false, context: {runAsUser: 10001}}}
istio: {kubeconfig: {secretName: "", key: kubeconfig}}
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
    - topologyKey: zone
      labelSelector:
        matchLabels: {app.kubernetes.io/name: '{{ template "flagger.name" . }}', app.kubernetes.io/instance: '{{ .Release.Name }}'}
`

func takesFlaggersValues(c cluster) {
	file := filepath.Join(c.t.TempDir(), "values.yaml")
	must(c.t, os.WriteFile(file, []byte(habits), 0o600))
	output, err := c.helm("install", "heir", "./serin", "-n", home, "-f", file)
	if err != nil || !strings.Contains(output, "system:serviceaccount:"+home+":heir-serin") {
		c.t.Fatalf("want an install that names the new account, got %v:\n%s", err, output)
	}
	pod := c.podOf("heir-serin")
	apartFrom := pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0].LabelSelector.MatchLabels
	if apartFrom["app.kubernetes.io/name"] != "serin" || apartFrom["app.kubernetes.io/instance"] != "heir" {
		c.t.Errorf("the pod keeps away from %v, and not from its own kind", apartFrom)
	}
	if args := pod.Containers[0].Args; !slices.Contains(args, "-log-level=warn") || strings.Contains(strings.Join(args, " "), "kubeconfig-service-mesh") {
		c.t.Errorf("the arguments are %q", args)
	}
	if team := c.kubectl("", "get", "-n", home, "deployment/heir-serin", "-o", "jsonpath={.metadata.annotations.team}"); team != "platform" {
		c.t.Errorf("the Deployment's annotation is %q", team)
	}

	const earlierName = "istio.kubeconfig.secretName=earlier,istio.kubeconfig.key=east"
	c.expect(c.render("./serin", "--set", earlierName), "Deployment/serin", "-kubeconfig-service-mesh=", `"name":"earlier"`, `"key":"east"`)
	c.expect(c.render("./serin", "--set", earlierName+",controlplane.kubeconfig.secretName=later"), "Deployment/serin", `"name":"later"`, `"key":"kubeconfig"`)
}

func entersLinkerdViz(c cluster) {
	objects := c.render("./serin", "--set", "linkerdAuthPolicy.create=true,linkerdAuthPolicy.namespace=viz,serviceAccount.name=releaser")
	c.expect(objects, "AuthorizationPolicy/prometheus-admin-serin."+home, `"namespace":"viz"`,
		`"kind":"Server","name":"prometheus-admin"`, `{"kind":"ServiceAccount","name":"releaser","namespace":"`+home+`"}`)
	c.expect(objects, "Deployment/serin", `"serviceAccountName":"releaser"`, `"linkerd.io/inject":"enabled"`)
}

func spreadsReplicas(c cluster) {
	c.install("spread", "topologySpreadConstraints[0].maxSkew=1", "topologySpreadConstraints[0].topologyKey=zone",
		"topologySpreadConstraints[0].whenUnsatisfiable=ScheduleAnyway")
	constraint := c.podOf("spread-serin").TopologySpreadConstraints[0]
	if constraint.TopologyKey != "zone" || constraint.LabelSelector.MatchLabels["app.kubernetes.io/instance"] != "spread" {
		c.t.Errorf("the constraint does not count the controller's pods by zone: %v", constraint)
	}
	c.expect(c.render("./serin", "--set", "topologySpreadConstraints[0].labelSelector.matchLabels.tier=system"),
		"Deployment/serin", `"topologySpreadConstraints":[{"labelSelector":{"matchLabels":{"tier":"system"}}}]`)
}

func refusesValues(c cluster) {
	for values, phrases := range map[string][]string{
		"image.repository=ghcr.io/fluxcd/flagger":                    {"image.repository", "Flagger's image", "Remove image.repository"},
		"image.repository=mirror.test:5000/serin/flagger":            {"image.repository", "Flagger's image"},
		"image.tag=1.44.0":                                           {"image.tag", "a version of Flagger", "Remove image.tag"},
		"crd.create=true,rbac.pspEnabled=true":                       {"crd.create", "serin crds |", "rbac.pspEnabled", "Remove the value"},
		"controlLoopInterval=10s":                                    {"controlLoopInterval", "analysis.interval"},
		"drainDelay=15":                                              {"drainDelay", "such as 15s"},
		"minAnalysisInterval=0s":                                     {"minAnalysisInterval", "longer than 0"},
		"meshProvder=istio":                                          {"meshProvder", "helm show values"},
		"prometheus.instal=true":                                     {"instal", "helm show values"},
		"metricsServer=prometheus:9090":                              {"metricsServer", "such as http://"},
		"env.NAME=value":                                             {"env", "a list"},
		"prometheusRule.stuckFor=1.5h":                               {"stuckFor", "such as 30m"},
		"threadiness=0":                                              {"threadiness", "above 0"},
		"serviceAccount.create=false":                                {"serviceAccount.name", "Name an existing account"},
		"leaderElection.enabled=false,leaderElection.replicaCount=2": {"leaderElection.replicaCount", "replicaCount=1"},
		"loadtester.enabled=true,loadtester.image.repository=fluxcd/flagger-loadtester": {"loadtester.image.repository", "Name Serin's image"},
	} {
		output, err := c.helm("template", "serin", "./serin", "--set", values)
		for _, phrase := range phrases {
			if err == nil || !strings.Contains(output, phrase) {
				c.t.Errorf("--set %s: want a refusal that says %q, got %v:\n%.500s", values, phrase, err, output)
			}
		}
	}

	// An image of one's own may have any tag, and may lie where Flagger's did.
	c.expect(c.render("./serin", "--set", "image.repository=mirror.test/flagger/serin,image.tag=1.2.3"), "Deployment/serin", "mirror.test/flagger/serin:1.2.3")
}

func pinsImages(c cluster) {
	const pinned = withDashboard + ",image.repository=mirror.test/serin,image.tag=0.2.0@sha256:aaa"
	objects := c.render("./serin", "--set", pinned)
	c.expect(objects, "Deployment/serin", `"mirror.test/serin:0.2.0@sha256:aaa"`)
	c.expect(objects, "Deployment/serin-dashboard", `"mirror.test/serin-cli:0.2.0"`)
	c.expect(c.render("./serin", "--set", pinned+",dashboard.image.tag=0.2.0@sha256:bbb"), "Deployment/serin-dashboard", `"mirror.test/serin-cli:0.2.0@sha256:bbb"`)
}

// Two teams may each install a release of the same name, for a namespace of their own.
func sharesTheCluster(c cluster) {
	for name, object := range c.render("./serin", "--set", withDashboard+",namespace=shop,prometheus.install=true,loadtester.enabled=true") {
		if object.GetNamespace() == "" && !strings.HasSuffix(name, "."+home) {
			c.t.Errorf("%s has no namespace, and none in its name", name)
		}
	}
}
