// Package router describes what a traffic provider is to Serin: a declaration of what it can
// do, and a pure function from the wanted traffic to objects. No router holds a client.
package router

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

// Router renders the routing objects of one provider.
type Router interface {
	// Describe declares what the router writes and what it can do.
	Describe() Description
	// Review finds what this provider cannot honour in a spec, beyond its declared features.
	Review(spec *flagger.CanarySpec) flagger.Findings
	// Render returns the plan for a route. The same route always gives the same plan.
	Render(route Route) (Plan, error)
	// Pending says why a stored object is not in effect yet. It is empty when the object is,
	// and when the provider does not tell.
	Pending(stored *unstructured.Unstructured) string
}

// Description is a router's one declaration. It refuses impossible Canaries, selects the
// router's conformance tests, and generates the support table.
type Description struct {
	// Name is the value of spec.provider.
	Name string
	// Family is a name that means whichever of several routers the cluster has the kinds for.
	Family string
	// Kinds are the kinds that Render returns.
	Kinds []schema.GroupVersionKind
	// Reads are further kinds that Render looks up, and never returns.
	Reads []schema.GroupVersionKind
	// Elsewhere says what a router writes whose routes are not objects in the cluster.
	Elsewhere string
	// BeforePods are the kinds whose objects must exist before the pods that they select. They
	// direct no traffic, so they can be written while the primary is missing; the others cannot.
	BeforePods []schema.GroupVersionKind
	// ClusterScoped are the kinds whose objects have no namespace.
	ClusterScoped []schema.GroupVersionKind
	// BesidePods are the kinds that stay in the Canary's cluster when the mesh has one of its own.
	BesidePods []schema.GroupVersionKind
	// InTarget says that the one object is the target itself, and that the sides are its revisions.
	InTarget bool
	// NamesBeforeMoving is true if a route has to name a Service in one write, and give it traffic in another.
	NamesBeforeMoving bool
	// NeedsCopy says why the router cannot release in place, if it cannot.
	NeedsCopy string
	// Features are the things that the router can do.
	Features []Feature
	// Limits say, of features that it has only in part, how far they go. Its review refuses the rest.
	Limits map[Feature]string
	// Settings are the optional fields that the router uses. Any other draws a warning.
	Settings []Setting
	// InPart are further optional fields, of which it honours less than their whole meaning.
	InPart []Setting
	// Verified says how far the tests take the router's objects.
	Verified Verification

	// Source is set by a router that makes its objects from one of the user's.
	Source *Source
	// Related tells which objects belong in Route.Related: those of some kinds, in any namespace, that
	// have a key. It returns no kind when no object bears on the route.
	Related func(Route) (kinds []schema.GroupVersionKind, key string)
	// Keys is set along with Related. It returns the keys of an object of any of the Kinds.
	Keys func(*unstructured.Unstructured) []string
	// ClaimOf is set by a router whose objects name hosts, and so could take another namespace's
	// requests. It reads an object of any of the Kinds or RivalKinds, whoever wrote it.
	ClaimOf func(*unstructured.Unstructured) Claim
	// RivalKinds are kinds that the router does not write, whose objects can have the same hosts.
	RivalKinds []schema.GroupVersionKind
}

// Supports reports whether the router declares a feature.
func (d Description) Supports(feature Feature) bool { return slices.Contains(d.Features, feature) }

// Uses reports whether a setting has an effect on what the router writes.
func (d Description) Uses(setting Setting) bool {
	return slices.Contains(d.Settings, setting) || slices.Contains(d.InPart, setting)
}

// Verification is the strongest evidence that a router works.
type Verification string

// The degrees of verification.
const (
	// ByModel means that the vendor has no schema at hand, so only a model of its proxy has read the objects.
	ByModel Verification = "a model only"
	// BySchema means that an API server with the vendor's CRDs accepts the objects.
	BySchema Verification = "schema only"
	// ByWeightedTraffic means that, besides, a real proxy splits real requests by the weights.
	ByWeightedTraffic Verification = "real traffic for weights, schema for the rest"
	// ByTraffic means that a real proxy has carried requests for every feature.
	ByTraffic Verification = "real traffic"
)

// Feature is something that a Canary can ask of a router.
type Feature string

// The features that steps can ask for.
const (
	Weights         Feature = "weights"
	Matches         Feature = "matches"
	Mirroring       Feature = "mirroring"
	SessionAffinity Feature = "session affinity"
)

// AllFeatures lists the features in the order of the support table.
func AllFeatures() []Feature { return []Feature{Weights, Matches, Mirroring, SessionAffinity} }

// Options are the controller's flags that routers read.
type Options struct {
	// IngressAnnotationsPrefix begins the annotations that ingress-nginx reads.
	IngressAnnotationsPrefix string
	// IngressClass is the class of Contour's objects.
	IngressClass string
}

// Route is everything that a router may know.
type Route struct {
	// Provider is the name that chose the router, with whatever follows a prefix.
	Provider  string
	Options   Options
	Namespace string
	// Apex, Primary and Canary are the names of the three Services.
	Apex, Primary, Canary string
	// PrimaryPods and CanaryPods are the labels that select each side's pods, where they are known.
	PrimaryPods, CanaryPods map[string]string
	// CanarySelector tells the canary's pods from those of any other app, where its labels do not.
	CanarySelector map[string]string
	// PrimaryUnlabelled is true if a selector for both sides would miss the primary.
	PrimaryUnlabelled bool
	Stage             Stage
	// CanaryUsed is true if the canary has had traffic in this release.
	CanaryUsed bool
	Mesh       MeshState
	// Annotations are the Canary's own.
	Annotations map[string]string
	Service     flagger.CanaryService
	Traffic     flagger.Traffic
	// ExtraPorts are the other TCP ports of the user's apex Service. The route must leave them to the stable pods.
	ExtraPorts []int32
	// ApexPorts are all ports that the apex Service has now, whoever gave them to it.
	ApexPorts []corev1.ServicePort
	// Affinity is nil unless the Canary keeps clients on their side by cookies.
	Affinity *Affinity
	// Refs are the objects that the spec names, by setting.
	Refs map[Setting]types.NamespacedName
	// Source is the object that Description.Source names, or nil while that is missing.
	Source *unstructured.Unstructured
	// Stored looks up an object of a kind that the router writes or reads, which must not be changed. It may be
	// nil, and returns nil for an object that does not exist.
	Stored func(kind schema.GroupVersionKind, namespace, name string) *unstructured.Unstructured
	// Related are the objects that Description.Related asks for, in any order. They must not be changed.
	Related []*unstructured.Unstructured
	// RelatedUnread is true if there may be more of them.
	RelatedUnread bool
	// Spec tells what a release will ask for, so that advice can come before it does.
	Spec *flagger.CanarySpec
	// ApexOnTarget is true in the first stage of an adoption or a hand-back, before any traffic has to move.
	ApexOnTarget bool
	// HandedBack asks for a route that outlives the Canary. It sends everything to the apex
	// Service, and names neither of the other two.
	HandedBack bool
}

// NewRoute returns the route that carries some traffic for a Canary.
func NewRoute(canary *flagger.Canary, traffic flagger.Traffic) Route {
	return Route{
		Provider:    canary.Spec.Provider,
		Namespace:   canary.Namespace,
		Refs:        refsOf(canary),
		Apex:        canary.Spec.ServiceName(),
		Primary:     canary.Spec.PrimaryServiceName(),
		Canary:      canary.Spec.CanaryServiceName(),
		Annotations: canary.Annotations,
		Service:     canary.Spec.Service,
		Traffic:     traffic,
		Affinity:    affinityOf(canary, traffic),
		Spec:        &canary.Spec,
	}
}

// OtherPorts are the apex Service's TCP ports besides the Canary's: the user's, and the discovered ones.
func (r Route) OtherPorts() []int32 {
	numbers := slices.Clone(r.ExtraPorts)
	for _, port := range r.ApexPorts {
		if port.Port != r.Service.Port && (port.Protocol == "" || port.Protocol == corev1.ProtocolTCP) {
			numbers = append(numbers, port.Port)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// StoredVersion returns what the cluster has under an object's kind and name, or nil.
func (r Route) StoredVersion(object *unstructured.Unstructured) *unstructured.Unstructured {
	if r.Stored == nil {
		return nil
	}
	return r.Stored(object.GroupVersionKind(), object.GetNamespace(), object.GetName())
}
