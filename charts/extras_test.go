package charts_test

import (
	"cmp"
	"errors"
	"flag"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/klog/v2"

	"serin.dev/serin/internal/controller/daemon"
)

// rendered holds a chart's objects by "Kind/name".
type rendered map[string]*unstructured.Unstructured

func (c cluster) render(chart string, args ...string) rendered {
	c.t.Helper()
	output, err := c.helm(append([]string{"template", "serin", chart, "-n", home}, args...)...)
	if err != nil {
		c.t.Fatalf("helm: %v\n%s", err, output)
	}
	objects := rendered{}
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(output)); ; {
		var object unstructured.Unstructured
		if err := decoder.Decode(&object.Object); errors.Is(err, io.EOF) {
			return objects
		} else if must(c.t, err); object.Object != nil {
			objects[object.GetKind()+"/"+object.GetName()] = &object
		}
	}
}

// expect looks for phrases in an object's JSON.
func (c cluster) expect(objects rendered, name string, phrases ...string) {
	c.t.Helper()
	if objects[name] == nil {
		c.t.Fatalf("there is no %s", name)
	}
	text, err := objects[name].MarshalJSON()
	must(c.t, err)
	for _, phrase := range phrases {
		if !strings.Contains(string(text), phrase) {
			c.t.Errorf("%s lacks %s:\n%s", name, phrase, text)
		}
	}
}

func (c cluster) secret(name, key string) string {
	c.t.Helper()
	secret, err := c.lab.Client.CoreV1().Secrets(home).Get(c.t.Context(), name, metav1.GetOptions{})
	must(c.t, err)
	return string(secret.Data[key])
}

func keepsSecrets(c cluster) {
	c.install("chatty", "loadtester.enabled=true")
	token := c.secret("chatty-serin-loadtester", "token")
	c.install("chatty", "loadtester.enabled=true", "slack.url=https://slack.test/sesame")
	if now := c.secret("chatty-serin-loadtester", "token"); now != token || len(token) < 16 {
		c.t.Errorf("the token was %q, and is %q", token, now)
	}

	controller, tester := c.podOf("chatty-serin").Containers[0], c.podOf("chatty-serin-loadtester").Containers[0]
	if controller.Env[0].String() != tester.Env[0].String() || !strings.Contains(strings.Join(controller.Args, " "), "-loadtester-hosts=chatty-serin-loadtester."+home+",") {
		c.t.Errorf("the controller would not send the load tester its token: %v", controller)
	}
	if strings.Contains(controller.String(), "sesame") || c.secret(controller.EnvFrom[0].SecretRef.Name, "SLACK_URL") != "https://slack.test/sesame" {
		c.t.Errorf("Slack's URL does not come from a Secret alone: %v", controller)
	}
}

const withDashboard = "dashboard.enabled=true,dashboard.url=https://serin.test,dashboard.oidc.issuer=https://login.test,dashboard.oidc.clientID=serin"

func rolesForPeople(c cluster) {
	may := func(user, verb, group, resource string) bool {
		review, err := c.lab.Client.AuthorizationV1().SubjectAccessReviews().Create(c.t.Context(), &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: &authorizationv1.ResourceAttributes{
				Namespace: "shop", Verb: verb, Group: group, Resource: resource,
			}},
		}, metav1.CreateOptions{})
		must(c.t, err)
		return review.Status.Allowed
	}
	for user, steers := range map[string]bool{"viewer": false, "approver": true} {
		c.kubectl("", "create", "rolebinding", user, "-n", "shop", "--clusterrole=serin-"+user, "--user="+user)
		c.await("the "+user+" to see Canaries", func() bool { return may(user, "watch", "flagger.app", "canaries") })
		if may(user, "create", "serin.dev", "canarycommands") != steers || may(user, "patch", "flagger.app", "canaries") || may(user, "get", "", "secrets") {
			c.t.Errorf("the %s has the wrong rights", user)
		}
	}

	// A revision that waits for approval is read from its target, by the dashboard and for a person.
	c.install("board", withDashboard)
	const dashboard = "system:serviceaccount:" + home + ":board-serin-dashboard"
	c.await("the dashboard to see Canaries", func() bool { return may(dashboard, "watch", "flagger.app", "canaries") })
	for _, user := range []string{"viewer", "approver", dashboard} {
		for _, target := range []string{"deployments.apps", "statefulsets.apps", "daemonsets.apps", "services", "services.serving.knative.dev"} {
			if resource, group, _ := strings.Cut(target, "."); !may(user, "get", group, resource) {
				c.t.Errorf("%s may not get %s", user, target)
			}
		}
	}
}

func monitors(c cluster) {
	const selector = `{"app.kubernetes.io/instance":"serin","app.kubernetes.io/name":"serin"}`
	objects := c.render("./serin", "--set", "serviceMonitor.enabled=true,serviceMonitor.labels.release=metrics,podMonitor.enabled=true,grafanaDashboard.enabled=true")
	c.expect(objects, "Deployment/serin", `"labels":`+selector, `{"containerPort":8080,"name":"http"}`)
	c.expect(objects, "Service/serin", `"selector":`+selector, `{"name":"http","port":8080,"targetPort":"http"}`)
	c.expect(objects, "ServiceMonitor/serin", `"matchLabels":`+selector, `"port":"http"`, `"honorLabels":true`, `"release":"metrics"`)
	c.expect(objects, "PodMonitor/serin", `"matchLabels":`+selector, `"port":"http"`)
	c.expect(objects, "ConfigMap/serin-dashboard", `"grafana_dashboard":"1"`, "flagger_canary_weight")
}

// everyFlag fails when the controller gains a flag of which the chart knows nothing.
func everyFlag(c cluster) {
	leftToExtraArgs := strings.Fields(`bind-address control-loop-interval hold-port kubeconfig master port profile-address remove-finalizers version zap-encoding zap-replace-globals`)
	var usage strings.Builder
	daemon.Main(c.t.Context(), []string{"-help"}, io.Discard, &usage)
	logging := flag.NewFlagSet("klog", flag.ContinueOnError)
	klog.InitFlags(logging)
	settings, err := os.ReadFile("serin/templates/_settings.tpl")
	must(c.t, err)

	flags := regexp.MustCompile(`(?m)^  -([\w-]+)(?:.*\n.*\$(\w+) overrides it)?`).FindAllStringSubmatch(usage.String(), -1)
	if len(flags) < len(leftToExtraArgs) {
		c.t.Fatalf("found no flags in:\n%s", usage.String())
	}
	for _, match := range flags {
		name, setAs := match[1], cmp.Or(match[2], match[1])
		if logging.Lookup(name) == nil && !slices.Contains(leftToExtraArgs, name) && !strings.Contains(string(settings), `"`+setAs+`"`) {
			c.t.Errorf("no value sets -%s", name)
		}
	}
}
