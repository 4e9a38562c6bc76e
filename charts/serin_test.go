package charts_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"serin.dev/serin/lab"
)

const home = "serin-system"

func TestTheChart(t *testing.T) {
	t.Parallel()
	l, err := lab.Start(t.Context(), lab.Options{Parts: lab.APIServer, CRDs: []lab.CRDs{lab.GatewayAPI}})
	must(t, err)
	defer l.Stop()
	if l.Helm == "" || l.Kubectl == "" {
		lab.SkipForMissingProgram(t, "the lab has no helm or kubectl; put micromamba, mamba or conda on PATH, or both programs in SERIN_LAB_BIN")
	}
	for name, enforce := range map[string]string{home: "restricted", "shop": "baseline"} {
		_, err := l.Client.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: map[string]string{"pod-security.kubernetes.io/enforce": enforce},
		}}, metav1.CreateOptions{})
		must(t, err)
	}

	t.Run("brings its CRDs, and a controller that works in every namespace", func(t *testing.T) {
		c := cluster{t, l}
		c.removeSerinsCRDs()
		c.install("serin")

		c.runController("serin")
		c.expectAnAnswer("shop", "first")
		c.expectLease(home)
		c.expectNoRefusals("serin")
		if got := c.kubectl("", "get", "-n", home, "deployment/serin", "pdb/serin", "-o", "jsonpath={..spec.replicas} {..spec.minAvailable}"); got != "2 1" {
			t.Errorf("the replicas and the budget's minimum are %s", got)
		}
	})

	t.Run("passes every setting on, and confines the controller to one namespace", func(t *testing.T) {
		c := cluster{t, l}
		c.install("team", "namespace=shop", "selectorLabels=app\\,tier", "includeLabelPrefix=*", "noCrossNamespaceRefs=true",
			"configTracking.enabled=false", "drainDelay=0s", "minAnalysisInterval=1.5s", "logLevel=debug",
			"threadiness=4", "kubeconfigQPS=20", "kubeconfigBurst=40", "leaderElection.replicaCount=2",
			"ingressAnnotationsPrefix=edge.example.com", "ingressClass=inner", "allowedHosts={127.0.0.1,*.test}", "clusterName=east",
			"slack.channel=deploys", "consul.turnTimeout=3m", "dashboard.url=https://serin.test", "extraArgs={-zap-encoding=console}")

		args := c.podOf("team-serin").Containers[0].Args
		for _, want := range []string{
			"-namespace=shop", "-selector-labels=app,tier", "-include-label-prefix=*", "-no-cross-namespace-refs=true",
			"-enable-config-tracking=false", "-drain-delay=0s", "-min-analysis-interval=1.5s", "-log-level=debug",
			"-threadiness=4", "-kubeconfig-qps=20", "-kubeconfig-burst=40", "-ingress-annotations-prefix=edge.example.com", "-ingress-class=inner",
			"-allowed-hosts=127.0.0.1,*.test", "-cluster-name=east", "-slack-channel=deploys", "-consul-turn-timeout=3m", "-zap-encoding=console",
			"-memory-limit=512Mi", "-dashboard-url=https://serin.test",
		} {
			if !slices.Contains(args, want) {
				t.Errorf("%s is not among %q", want, args)
			}
		}

		account := c.runController("team-serin")
		c.expectAnAnswer("shop", "second")
		c.expectLease("shop")
		c.expectNoRefusals("team-serin")
		if _, err := account.CoreV1().Secrets(home).List(t.Context(), metav1.ListOptions{}); !apierrors.IsForbidden(err) {
			t.Errorf("listing the Secrets of another namespace gave %v, want a refusal", err)
		}
	})

	t.Run("installs shards side by side, and uninstalls one alone", func(t *testing.T) { shards(cluster{t, l}) })

	t.Run("has a pod that the restricted security standard admits", func(t *testing.T) {
		c := cluster{t, l}
		c.install("openshift", "securityContext.enabled=false", "loadtester.enabled=true")
		for _, name := range []string{"serin", "openshift-serin", "openshift-serin-loadtester"} {
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: c.podOf(name)}
			_, err := l.Client.CoreV1().Pods(home).Create(t.Context(), pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			must(t, err)
			if !*pod.Spec.Containers[0].SecurityContext.ReadOnlyRootFilesystem {
				t.Errorf("%s can write to its root", name)
			}
		}
	})

	t.Run("mounts the kubeconfig of the mesh's cluster where the flag looks for it", func(t *testing.T) {
		c := cluster{t, l}
		c.install("remote", "controlplane.kubeconfig.secretName=mesh", "controlplane.kubeconfig.key=east")
		pod := c.podOf("remote-serin")
		container, secret := pod.Containers[0], pod.Volumes[0].Projected.Sources[0].Secret
		flag := "-kubeconfig-service-mesh=" + container.VolumeMounts[0].MountPath + "/" + secret.Items[0].Path
		if !slices.Contains(container.Args, flag) || secret.Name != "mesh" || secret.Items[0].Key != "east" {
			t.Errorf("the pod mounts %+v, and has the arguments %q", secret, container.Args)
		}
	})

	t.Run("keeps secret settings in Secrets, and the load tester's token across upgrades", func(t *testing.T) { keepsSecrets(cluster{t, l}) })
	t.Run("lets approvers steer and viewers look, and neither edit", func(t *testing.T) { rolesForPeople(cluster{t, l}) })
	t.Run("has monitors that find the controller's port", func(t *testing.T) { monitors(cluster{t, l}) })
	t.Run("has alert rules that tell a stuck release from one that waits on purpose", func(t *testing.T) { alertRules(cluster{t, l}) })
	t.Run("has a value for every flag", func(t *testing.T) { everyFlag(cluster{t, l}) })
	t.Run("lets Canaries be deleted once it is uninstalled", func(t *testing.T) { uninstalls(cluster{t, l}) })
	t.Run("installs with Consul", func(t *testing.T) { withConsul(cluster{t, l}) })

	t.Run("can be upgraded to run without leader election", func(t *testing.T) {
		c := cluster{t, l}
		c.install("serin", "leaderElection.enabled=false")
		deployment, err := l.Client.AppsV1().Deployments(home).Get(t.Context(), "serin", metav1.GetOptions{})
		must(t, err)
		if got := deployment.Spec.Strategy.Type; got != "Recreate" {
			t.Errorf("the strategy is %s, under which two controllers would overlap", got)
		}
	})

	t.Run("takes the values that Flagger's chart was given", func(t *testing.T) { takesFlaggersValues(cluster{t, l}) })
	t.Run("installs a Prometheus that finds the pods", func(t *testing.T) { installsPrometheus(cluster{t, l}) })
	t.Run("lets the controller into Linkerd's Prometheus", func(t *testing.T) { entersLinkerdViz(cluster{t, l}) })
	t.Run("spreads the controller's replicas", func(t *testing.T) { spreadsReplicas(cluster{t, l}) })
	t.Run("pins each image by a digest of its own", func(t *testing.T) { pinsImages(cluster{t, l}) })
	t.Run("takes no name that another namespace's release would want", func(t *testing.T) { sharesTheCluster(cluster{t, l}) })
	t.Run("refuses values that cannot work, with a way out", func(t *testing.T) { refusesValues(cluster{t, l}) })
}

func TestTheChartHasTheGeneratedCRDs(t *testing.T) {
	generated, err := filepath.Glob("../config/crd/*.yaml")
	if err != nil || len(generated) == 0 {
		t.Fatalf("found no generated CRDs: %v", err)
	}
	for _, path := range generated {
		want, err := os.ReadFile(path)
		must(t, err)
		if got, _ := os.ReadFile(filepath.Join("serin/crds", filepath.Base(path))); string(got) != string(want) {
			t.Errorf("the chart's %s is out of date; run make generate", filepath.Base(path))
		}
	}
}
