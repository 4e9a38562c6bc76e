// Package observe reads the caches for one Canary. It gives the state machine a summary, and package
// desired the objects. It writes nothing.
package observe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis"
	"serin.dev/serin/internal/consul"
	"serin.dev/serin/internal/controller/apply"
	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/notify"
	"serin.dev/serin/internal/policy"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/workload"
)

// lookForKindEvery is how often a Canary asks for a CRD that it lacks.
const lookForKindEvery = 3 * time.Second

// rememberedFingerprints is far above the number of configs that any cluster's Canaries track.
const rememberedFingerprints = 200_000

// Observer has the settings and the connections that observing needs.
type Observer struct {
	// Namespace is the one namespace that is watched, or empty for all.
	Namespace            string
	DefaultProvider      string
	TrackConfigs         bool
	NoCrossNamespaceRefs bool
	Objects              desired.Options
	// Timeout bounds the reads, so that the rest of a pass's time is left for its writes.
	Timeout time.Duration

	Cache *caches.Cluster
	// Live reads past the cache, for the data of ConfigMaps and Secrets.
	Live     client.Reader
	Judge    *analysis.Judge
	Notifier *notify.Notifier
	Consul   *consul.Mesh
	// DryRun asks whether the API server would take an object. Without it, that is not asked.
	DryRun func(context.Context, *unstructured.Unstructured) error
	// TryAsAnother asks what would become of somebody else's change. Without it, the cluster is taken to have the hold.
	TryAsAnother func(ctx context.Context, stored, wanted *unstructured.Unstructured) (*unstructured.Unstructured, error)
	// WithoutCommands is for a cluster that may lack their CRD.
	WithoutCommands bool
	// Forbidden are those of the OptionalKinds that the controller's role does not let it read.
	Forbidden sets.Set[schema.GroupVersionKind]

	fingerprints, templates *lru.Cache
}

// New returns an Observer that is ready for use.
func New(settings Observer) *Observer {
	settings.fingerprints, settings.templates = lru.New(rememberedFingerprints), lru.New(rememberedTemplates)
	switch {
	case settings.NoCrossNamespaceRefs:
		settings.Objects.OtherNamespaces = "is in another namespace, which -no-cross-namespace-refs forbids"
	case settings.Namespace != "":
		settings.Objects.OtherNamespaces = "is outside the one namespace that the controller watches"
	}
	return &settings
}

// Result is one look at one Canary. World.Canary has the conditions that follow from it.
type Result struct {
	World *desired.World
	// Recorded is the status as the API server has it.
	Recorded flagger.CanaryStatus
	// Observed and Command are for the state machine.
	Observed release.Observed
	Command  *release.Command
	// Consul is set if the Canary has something to tell Consul.
	Consul *consul.Local
	// FailedReads call for another pass, although this one goes on without them. So does RetryIn.
	FailedReads error
	RetryIn     time.Duration
}

// observation is a Result in the making.
type observation struct {
	desired.World
	from *Observer
	read caches.Reader
	now  time.Time
	// One of these is World.Sides, unless the target is Knative's.
	copied      desired.Copied
	inPlace     desired.InPlace
	partitioned desired.Partitioned
	seen        release.Observed
	recorded    flagger.CanaryStatus
	policies    policy.Selection
	consul      *consul.Local
	// abandoned is true if the Canary counts as deleted because the controller's own namespace is.
	abandoned bool
	// refusal says why the stored spec is not the one in force.
	refusal string
	// keda is set once KEDA is known to be at work on either side.
	keda bool

	objects map[desired.Key]*unstructured.Unstructured
	// obstacles keep the Canary from going forward; warnings are only reported.
	obstacles, warnings       []flagger.Finding
	failedReads, failedLookup error
	retryIn                   time.Duration
}

// Canary reviews a stored Canary's spec and reads all that bears on it. What cannot be read is an
// obstacle, so that an abort, a deadline and the status never wait for it. A Canary counts as
// deleted from abandonedAt on, if that is set.
func (from *Observer) Canary(ctx context.Context, read caches.Reader, stored *unstructured.Unstructured, abandonedAt *metav1.Time) (Result, error) {
	o := &observation{from: from, read: read, now: time.Now(), abandoned: abandonedAt != nil, objects: map[desired.Key]*unstructured.Unstructured{}}
	o.World = desired.World{
		RelatedUnread: true,
		Options:       from.Objects, Stored: stored, Sides: &o.copied, Lookup: o.lookUp(ctx), Snapshots: map[string]desired.Snapshot{},
		Configs: map[workload.ConfigRef]desired.Config{}, Routers: map[string]router.Router{}, RemovedKinds: sets.New[schema.GroupVersionKind](),
	}
	if err := o.accept(ctx, abandonedAt); err != nil {
		return Result{}, err
	}
	if err := o.readAll(ctx); err != nil {
		return Result{}, err
	}
	command := o.observeCommand(ctx)
	o.seen.Obstacle = cmp.Or(o.refusal, flagger.Summary(o.obstacles))
	o.ReadFailed = o.failedReads != nil
	o.Lookup = func(key desired.Key) (*unstructured.Unstructured, bool) {
		object, read := o.objects[key]
		return object, read
	}
	return Result{
		World: &o.World, Recorded: o.recorded, Observed: o.seen, Command: command, Consul: o.consul, FailedReads: o.failedReads, RetryIn: o.retryIn,
	}, nil
}

// lookUp reads objects for World.Lookup, and keeps them for when the observation is over.
func (o *observation) lookUp(ctx context.Context) func(desired.Key) (*unstructured.Unstructured, bool) {
	return func(key desired.Key) (*unstructured.Unstructured, bool) {
		if object, read := o.objects[key]; read {
			return object, true
		}
		object, err := o.read.In(key.Namespace).Get(ctx, caches.Kind{GroupVersionKind: key.Kind}, key.Name)
		if err != nil {
			o.failedLookup = err
			return nil, false
		}
		o.objects[key] = object
		return object, true
	}
}

// get returns an object of the Canary's namespace, or nil.
func (o *observation) get(kind caches.Kind, name string) (*unstructured.Unstructured, error) {
	object, read := o.Lookup(desired.Key{Kind: kind.GroupVersionKind, Namespace: o.Canary.Namespace, Name: name})
	if !read {
		return nil, o.failedLookup
	}
	return object, nil
}

// reading is one part of an observation. If it fails, the decision is made without it.
type reading struct {
	of   string
	read func(context.Context) error
	// failed says what is then unknown.
	failed func()
}

func (o *observation) readings() []reading {
	noWorkloads := func() { o.seen.Unread = true }
	noRoute := func() { o.seen.RoutePending, o.seen.RouteWritten = "it cannot be read or rendered", false }
	goOn := func() {}

	sides := o.observeCopied
	if o.Canary.Spec.TargetsKnative() {
		sides = o.observeKnative
	} else if o.Canary.Spec.InPlace() {
		sides = o.observeInPlace
	}
	switch {
	case o.Canary.Status.AcceptedSpec != nil:
		return []reading{
			{"the keeper", o.observeKeeper, noWorkloads},
			{"the snapshots", o.observeSnapshots, noWorkloads},
			{"the workloads", sides, noWorkloads},
			{"the target", o.observeTargetGone, noWorkloads},
			{"the route", o.observeRoutes, noRoute},
			{"the revision before the promotion", o.observeWatch, noWorkloads},
			{"the checks", o.observeChecks, goOn},
			{"the webhooks", o.observeHooks, goOn},
			{"the hooks' Jobs", o.observeJobs, goOn},
			{"the alerts", o.observeAlerts, goOn},
		}
	case o.Canary.DeletionTimestamp != nil:
		// Without a target there is nothing to hand back, as when the namespace goes.
		return []reading{{"the target", o.observeTargetGone, noWorkloads}}
	default:
		return nil
	}
}

func (o *observation) readAll(ctx context.Context) error {
	bounded, cancel := context.WithTimeout(ctx, o.from.Timeout)
	defer cancel()
	o.Lookup = o.lookUp(bounded)
	readings := o.readings()
	for _, each := range readings {
		switch err := o.explained(each.read(bounded)); {
		case err == nil:
		case ctx.Err() != nil, errors.Is(err, apply.ErrStale):
			return err
		case errors.Is(err, caches.ErrFilling) && o.Canary.Status.Release == nil:
			return err // after a restart, that would be a warning for every Canary at rest
		default:
			o.failedToRead(each.of, err)
			each.failed()
		}
	}
	o.failedReads = errors.Join(o.failedReads, o.observeUnreferenced(bounded)) // no release waits for pruning
	o.observeCalendar()
	o.observeGroup(bounded)
	primary, canary := o.Sides.PodSelectors(&o.World)
	o.seen.Primary.PodSelector, o.seen.Target.PodSelector = labels.Set(primary).String(), labels.Set(canary).String()
	o.seen.Vacated = o.seen.ChangingMode && o.vacated()
	o.seen.UnownedRoutes = len(o.WithUnownedRoutes()) > 0

	if readings != nil {
		condition := flagger.Condition{Type: flagger.ConditionResolvedRefs, Status: metav1.ConditionTrue, Reason: "ResolvedRefs"}
		if all := slices.Concat(o.obstacles, o.warnings); len(all) > 0 {
			condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, all[0].Reason, flagger.Summary(all)
		}
		o.Canary.Status.SetCondition(condition, o.now)
	}
	return nil
}

// explained gives the cause of a lookup that failed while a route was rendered.
func (o *observation) explained(err error) error {
	if errors.Is(err, desired.ErrUnread) {
		return o.failedLookup
	}
	return err
}

func (o *observation) obstruct(reason, format string, args ...any) {
	o.obstacles = append(o.obstacles, flagger.Findingf(reason, format, args...))
}

func (o *observation) failedToRead(what string, err error) {
	o.obstruct("ReadFailed", "looking at %s failed: %v", what, err)
	o.failedReads = errors.Join(o.failedReads, err)
}

// requireKinds starts the watches on some kinds, or reports as an obstacle that it cannot.
func (o *observation) requireKinds(ctx context.Context, kinds ...caches.Kind) (bool, error) {
	err := o.from.Cache.Require(ctx, kinds...)
	if unavailable, is := errors.AsType[*caches.UnavailableError](err); is {
		o.obstruct("KindUnavailable", "%s", unavailable.Why)
		o.retryIn = lookForKindEvery
		return false, nil
	}
	return err == nil, err
}

// tryKinds starts the watches on kinds that a Canary can do without.
func (o *observation) tryKinds(ctx context.Context, kinds ...caches.Kind) (bool, error) {
	err := o.from.Cache.Require(ctx, kinds...)
	if _, unavailable := errors.AsType[*caches.UnavailableError](err); unavailable {
		return false, nil
	}
	return err == nil, err
}

// getOptional finds no objects of a kind that is not installed or not the controller's to read. Any other trouble is an error.
func (from *Observer) getOptional(ctx context.Context, read caches.Reader, kind caches.Kind, key string) ([]*unstructured.Unstructured, error) {
	if from.Forbidden.Has(kind.GroupVersionKind) {
		return nil, nil
	}
	err := from.Cache.Require(ctx, kind)
	if unavailable, is := errors.AsType[*caches.UnavailableError](err); is && unavailable.NotServed {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return read.GetAll(ctx, kind, key)
}
