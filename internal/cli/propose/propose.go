// Package propose writes a first Canary for a Deployment or a StatefulSet, from its Service, autoscaler and Ingress.
package propose

import (
	"cmp"
	_ "embed" // the Canary's text
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"text/template"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/review/adoption"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/providers"
)

// Target has the fields of a Deployment or a StatefulSet that a proposal goes by.
type Target struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Replicas *int32                 `json:"replicas"`
		Selector *metav1.LabelSelector  `json:"selector"`
		Template corev1.PodTemplateSpec `json:"template"`
		// ServiceName gives a StatefulSet's pods their names.
		ServiceName string `json:"serviceName"`
	} `json:"spec"`
}

// IsStatefulSet reports whether it is one, and so is always released in place.
func (t *Target) IsStatefulSet() bool { return t.Kind == "StatefulSet" }

// App is a target, and the other objects of its namespace.
type App struct {
	Target Target
	// Object is the whole target.
	Object      *unstructured.Unstructured
	Services    []corev1.Service
	Autoscalers []autoscalingv2.HorizontalPodAutoscaler
	// Ingresses matter only where NeedsIngress says so.
	Ingresses []networkingv1.Ingress
	// Others are of Options.RouteKinds and Options.PolicyKinds.
	Others []*unstructured.Unstructured
}

// Options are the flags of serin init.
type Options struct {
	Provider string
	// ProviderIsDefault lets the app's own routes choose another.
	ProviderIsDefault bool
	// Mode is InPlace if it is empty and the provider can release so.
	Mode flagger.Mode
	// Gateway is [NAMESPACE/]NAME, or empty for routes within a mesh.
	Gateway string
	Hosts   []string
	// Port chooses among several, or is 0.
	Port int32
}

// NeedsIngress reports whether the provider works from the app's own Ingress.
func (o Options) NeedsIngress() bool {
	r, _ := providers.Lookup(o.Provider)
	return r != nil && r.Describe().Uses(router.IngressRef)
}

// PolicyKinds are those that a copy could escape.
func (o Options) PolicyKinds() []schema.GroupVersionKind {
	if o.inPlace() {
		return nil
	}
	return append(slices.Clone(adoption.PolicyKinds), adoption.MonitorKind)
}

func (o Options) inPlace() bool {
	r, known := providers.Lookup(o.Provider)
	return o.Mode == flagger.ModeInPlace || o.Mode == "" && known && r.Describe().NeedsCopy == ""
}

// Proposal is a Canary as commented YAML, and what its owner should know before applying it.
type Proposal struct {
	Text  string
	Notes []string
}

// templateData fills canary.yaml.tmpl.
type templateData struct {
	Kind, Name, Namespace, Provider, Autoscaler, Ingress string
	Service                                              flagger.CanaryService
	// Weighted is false for a provider that can shift no traffic.
	Weighted bool
	// Worker is true of an app in place that has no port.
	InPlace, Worker bool
	// Routes are the app's own, in which the traffic is shifted.
	Routes []string
}

//go:embed canary.yaml.tmpl
var canaryText string

var canaryTemplate = template.Must(template.New("canary").Funcs(template.FuncMap{"yaml": inline}).Parse(canaryText))

// Canary proposes a cautious release for an app.
func Canary(app App, options Options) (Proposal, error) {
	d := templateData{Name: app.Target.Name, Namespace: app.Target.Namespace, Provider: options.Provider, Weighted: options.Provider != "kubernetes"}
	if app.Target.IsStatefulSet() && options.Mode == flagger.ModeCopy {
		return Proposal{}, errors.New("--mode: a copy of a StatefulSet would start without its volumes; leave it out")
	}
	d.Kind, d.InPlace = app.Target.Kind, options.inPlace() || app.Target.IsStatefulSet()
	d.Worker = d.InPlace && options.Port == 0 && len(app.containerPorts()) == 0 && len(app.selectingServices()) == 0
	if !d.Worker {
		if err := d.describeTraffic(app, options); err != nil {
			return Proposal{}, err
		}
	}
	for _, autoscaler := range app.Autoscalers {
		if ref := autoscaler.Spec.ScaleTargetRef; ref.Kind == "Deployment" && ref.Name == d.Name && !d.InPlace {
			d.Autoscaler = autoscaler.Name
		}
	}

	var text strings.Builder
	if err := canaryTemplate.Execute(&text, d); err != nil {
		return Proposal{}, err
	}
	return Proposal{Text: text.String(), Notes: app.notes(d)}, nil
}

func (d *templateData) describeTraffic(app App, options Options) (err error) {
	if d.Service, err = app.service(options.Port); err != nil {
		return err
	}
	if d.InPlace && len(app.selectingServices()) > 0 {
		// The app's Service goes on saying the rest.
		d.Service = flagger.CanaryService{Name: d.Service.Name, Port: d.Service.Port, AppProtocol: d.Service.AppProtocol, Headless: d.Service.Headless}
	}
	apex := cmp.Or(d.Service.Name, d.Name)
	if options.NeedsIngress() {
		d.Ingress = app.ingressTo(apex)
	}
	if options.Gateway == "" && len(options.Hosts) == 0 {
		d.Routes = app.routesTo(apex, options.Provider)
	}
	if len(d.Routes) == 0 {
		setHostsAndGateways(&d.Service, apex, options)
	}
	return nil
}

func setHostsAndGateways(service *flagger.CanaryService, apex string, options Options) {
	service.Hosts = options.Hosts
	switch isGatewayAPI := strings.HasPrefix(options.Provider, "gatewayapi"); {
	case isGatewayAPI && options.Gateway == "":
		service.GatewayRefs = []flagger.GatewayRef{{Group: new(""), Kind: "Service", Name: apex, Port: service.Port}}
	case isGatewayAPI:
		ref := flagger.GatewayRef{Name: options.Gateway}
		if namespace, name, found := strings.Cut(options.Gateway, "/"); found {
			ref = flagger.GatewayRef{Namespace: namespace, Name: name}
		}
		service.GatewayRefs = []flagger.GatewayRef{ref}
	case options.Gateway == "":
	case slices.Contains(options.Hosts, "*"): // Istio refuses that host within the mesh
		service.Gateways = []string{options.Gateway}
	default:
		service.Gateways = []string{options.Gateway, "mesh"}
	}
}

func (a App) notes(d templateData) []string {
	if d.Worker {
		return []string{"the app has no port, so only its pods' restarts are judged; add a check of its work to analysis.metrics"}
	}
	var notes []string
	if len(d.Routes) > 0 {
		notes = append(notes, "traffic will be shifted in your own "+strings.Join(d.Routes, " and "))
	}
	if services := a.selectingServices(); len(services) > 0 && a.keepsAllPods(services[0]) {
		notes = append(notes, "the Service "+services[0].Name+" has to keep all pods, so its clients reach the canary whatever the weight; "+
			"add a Service for them that is not headless, and name it in spec.service.name")
	}
	containers := a.Target.Spec.Template.Spec.Containers
	if !slices.ContainsFunc(containers, func(c corev1.Container) bool { return c.ReadinessProbe != nil }) {
		notes = append(notes, "no container has a readinessProbe, so pods get traffic the moment that they start; add one")
	}
	if !slices.ContainsFunc(containers, func(c corev1.Container) bool { return c.Lifecycle != nil && c.Lifecycle.PreStop != nil }) {
		notes = append(notes, "no container has a preStop hook, so unless the app serves on for a few seconds after SIGTERM, pods lose requests "+
			"as a promotion replaces them; add lifecycle: {preStop: {sleep: {seconds: 5}}}")
	}
	// The API server fills the field in, so only a file tells whether somebody wrote it.
	if a.Target.Spec.Replicas != nil && a.Target.UID == "" && !d.InPlace {
		notes = append(notes, "the Deployment sets replicas, and Serin scales it to 0 between releases; once it is adopted, remove the field, or GitOps will undo that")
	}
	return notes
}

var plainWord = regexp.MustCompile(`^[a-z][a-z0-9./:-]*[a-z0-9]$`)

// inline writes a value on one line, in quotes unless YAML reads it back as the same word.
func inline(value any) (string, error) {
	encoded, err := json.Marshal(value)
	if word := strings.Trim(string(encoded), `"`); plainWord.MatchString(word) {
		if reread, _ := yaml.YAMLToJSON([]byte(word)); slices.Equal(reread, encoded) {
			return word, err
		}
	}
	return string(encoded), err
}
