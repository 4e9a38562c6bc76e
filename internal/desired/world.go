package desired

import (
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/workload"
)

// ErrUnread says that a route depends on an object that was not observed.
var ErrUnread = errors.New("an object of the route has not been read")

// Options are the controller's flags that shape objects.
type Options struct {
	Workload workload.Options
	Router   router.Options
	// OtherNamespaces says why nothing there may be read. It is empty if it may.
	OtherNamespaces string
	// RemoteMesh is true if the routing objects are in a cluster of their own.
	RemoteMesh bool
}

// Key names an object.
type Key struct {
	Kind            schema.GroupVersionKind
	Namespace, Name string
}

// World is what was observed of one Canary and the objects around it. Nothing in it is changed.
type World struct {
	Options Options
	// Canary has the spec that is in force. Stored is the same Canary as the API server has it.
	Canary *flagger.Canary
	Stored *unstructured.Unstructured

	Sides Sides
	// Target is the user's workload. In place it is the Primary too.
	Target, Primary *workload.Workload
	// OfTarget and OfPrimary are the revisions that the two run, where that can be told and is needed.
	OfTarget, OfPrimary *workload.Snapshot
	// Snapshots are the stored ones that were opened, by ID.
	Snapshots map[string]Snapshot
	// Revisions are all of the Canary's ControllerRevisions.
	Revisions []Object
	// Unreferenced are the ControllerRevisions and config copies that neither status nor any workload refers to.
	Unreferenced []Object
	// Configs are the ConfigMaps, Secrets and copies that exist, of those that the workloads and snapshots name.
	Configs map[workload.ConfigRef]Config
	// Keeper is the second owner of the Canary's objects, if there is one yet.
	Keeper   *metav1.PartialObjectMetadata
	Commands []Command
	HookJobs HookJobs

	// Lookup finds a Service, an autoscaler or a routing object, or nil. It returns false for one that was not read.
	Lookup func(Key) (*unstructured.Unstructured, bool)
	// Routers are those whose kinds can be read, by provider. RemovedKinds have lost their CRD since.
	Routers      map[string]router.Router
	RemovedKinds sets.Set[schema.GroupVersionKind]
	// Related are other people's objects that bear on the route.
	Related []*unstructured.Unstructured
	// UserRoutes are the user's routes that send to the Service, or that have been edited for this Canary.
	UserRoutes []*unstructured.Unstructured
	// UserServices are the user's that a release in place has to keep from the canary, or that it has pinned.
	UserServices []*unstructured.Unstructured
	// RelatedUnread is true until they have been looked for.
	RelatedUnread bool
	// Mesh is set if the routes are not objects in the cluster.
	Mesh *router.MeshState
	// ReadFailed is true if any of this may be incomplete.
	ReadFailed bool
	// CachedRouting is the result of Routing, if the observer has kept it.
	CachedRouting *Routing
}

// Config is a ConfigMap or Secret without its data. Version is set only where the data was read.
type Config struct {
	Metadata *metav1.PartialObjectMetadata
	Version  workload.Fingerprint
}

// Snapshot is a revision, with the ControllerRevision that holds it.
type Snapshot struct {
	*workload.Snapshot
	Object Object
}

// Sides is one way to run a stable revision and a canary beside each other.
type Sides interface {
	// PodSelectors find each side's pods. They are nil while that is unknown.
	PodSelectors(w *World) (primary, canary map[string]string)
	// address tells a router where the two sides are. It leaves Primary empty if there is nothing to route yet,
	// and reports false if that depends on an object that was not read.
	address(w *World, route *router.Route) bool
	// services renders the Services in front of the sides.
	services(w *World, r *Routing) error
	// write plans the routes and all else that the sides need.
	write(p *planner)
	// vacate removes what would be in the way of another mode, once the app is handed back.
	vacate(p *planner)
	// serving are the workloads, and what they read, that the keeper is to hold. It holds nothing if ok is false.
	serving(w *World) (objects []Object, ok bool)
}

func (w *World) deleting() bool { return w.Canary.DeletionTimestamp != nil }

// InUse are the revisions that the primary may be rendered from, the stable one first.
func InUse(status *flagger.CanaryStatus) []flagger.Revision {
	var revisions []flagger.Revision
	if status.Stable != nil {
		revisions = append(revisions, *status.Stable)
	}
	if r := release.UnderWay(status); r != nil {
		revisions = append(revisions, r.Candidate)
	}
	return revisions
}

// Remembered are the other revisions that status has a verdict or a plan for.
func Remembered(status *flagger.CanaryStatus) []flagger.Revision {
	var revisions []flagger.Revision
	add := func(id string) {
		if id != "" {
			revisions = append(revisions, flagger.Revision{ID: id})
		}
	}
	add(status.Rejected)
	if status.Pending != nil {
		add(status.Pending.ID)
	}
	if status.Clearance != nil {
		add(status.Clearance.Revision)
	}
	if r := status.Release; r != nil && r.Undo != nil {
		add(r.Undo.From)
	}
	return revisions
}

// Stable is the stable revision's snapshot, or nil.
func (w *World) Stable() *workload.Snapshot {
	if w.Canary.Status.Stable == nil {
		return nil
	}
	return w.Snapshots[w.Canary.Status.Stable.ID].Snapshot
}

// PrimarySnapshot is what a primary that does not exist would be made from.
func (w *World) PrimarySnapshot() *workload.Snapshot {
	if stable := w.Stable(); stable != nil {
		return stable
	}
	return w.OfTarget
}

// RunsPods is false of a target, such as a Service, whose pods are not its own.
func (w *World) RunsPods() bool {
	kind, _ := workload.KindOf(&w.Canary.Spec)
	return kind.RunsPods
}
