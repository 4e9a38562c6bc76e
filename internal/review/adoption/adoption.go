// Package adoption finds what an app would lose if a Canary took it over. It reads no cluster.
package adoption

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/workload"
)

// AcceptAnnotation accepts every loss, if it is set to "true" on a Canary.
const AcceptAnnotation = "serin.dev/accept-adoption"

// App is what the checks look at.
type App struct {
	Canary *flagger.Canary
	// Pod is the target's pod spec. It and the labels are nil for a target that runs no pods.
	Pod *corev1.PodSpec
	// TargetLabels and PrimaryLabels are those of each side's pods.
	TargetLabels, PrimaryLabels map[string]string
	// Apex is the live apex Service, or nil.
	Apex *unstructured.Unstructured
	// Services include all that select the target's pods.
	Services []*unstructured.Unstructured
	// NamespaceLabels are nil if they are unknown.
	NamespaceLabels map[string]string
	// Policies are objects of PolicyKinds, from any namespace.
	Policies []*unstructured.Unstructured
	// Monitors are those of MonitorKind.
	Monitors []*unstructured.Unstructured

	// AddRouting sets the rest.
	Routes []Route
	// ServiceLabels are those of the Canary's three Services by name, as far as they are known.
	ServiceLabels   map[string]map[string]string
	ApexSelectsBoth bool
}

// AddRouting adds what the Canary writes. Set Apex first.
func (app *App) AddRouting(r desired.Routing) {
	for _, object := range r.Provider.Managed {
		app.Routes = append(app.Routes, Route{Stored: object.Stored, Wanted: object.Wanted})
	}
	app.ServiceLabels, app.ApexSelectsBoth = map[string]map[string]string{}, r.Provider.Services.ApexSelector != nil
	if app.Apex != nil {
		app.ServiceLabels[app.Apex.GetName()] = app.Apex.GetLabels()
	}
	for _, object := range r.Due {
		if object.Wanted.GroupVersionKind() == workload.ServiceKind {
			stored := cmp.Or(object.Stored, object.Wanted)
			app.ServiceLabels[stored.GetName()] = labels.Merge(stored.GetLabels(), object.Wanted.GetLabels())
		}
	}
}

// Route is a routing object as it is stored, and as Serin would write it.
type Route struct{ Stored, Wanted *unstructured.Unstructured }

// Loss is one object that adoption harms.
type Loss struct {
	Kind, Name string
	// Harm continues a sentence that begins with the object, and WayOut is an instruction.
	Harm, WayOut string
	// NeedsPods is set if the harm comes only from taking the target's pods away.
	NeedsPods bool
}

func (l Loss) String() string { return fmt.Sprintf("%s %s %s; %s", l.Kind, l.Name, l.Harm, l.WayOut) }

// Review returns the findings that the Canary has not accepted.
func Review(app App) []Loss {
	if app.Canary.Annotations[AcceptAnnotation] == "true" {
		return nil
	}
	return slices.Concat(droppedRules(app), redirectedPort(app), strandedServices(app), strandedPolicies(app), blindMonitors(app))
}

// Blocks reports whether an app that is not adopted yet must be left alone. A target without pods
// may have been parked by an earlier Canary, and then only adoption brings the app back.
func Blocks(findings []Loss, targetHasPods bool) bool {
	return slices.ContainsFunc(findings, func(f Loss) bool { return targetHasPods || !f.NeedsPods })
}

// Describe names the first few objects and the ways out. It is empty without findings.
func Describe(findings []Loss) string {
	const most = 3
	if len(findings) == 0 {
		return ""
	}
	var sentences []string
	for _, f := range findings[:min(most, len(findings))] {
		sentences = append(sentences, f.String())
	}
	if len(findings) > most {
		sentences = append(sentences, fmt.Sprintf("Other objects affected: %d", len(findings)-most))
	}
	if slices.ContainsFunc(findings, func(f Loss) bool { return f.NeedsPods }) {
		sentences = append(sentences, "With spec.mode: InPlace, a Deployment's pods keep their labels")
	}
	return strings.Join(append(sentences, fmt.Sprintf(`To accept this instead, annotate the Canary with %s: "true"`, AcceptAnnotation)), ". ")
}
