// Package release is the state machine of a Canary. It has no client, no clock and no
// goroutine: what is known goes in as one value, and what is to be done comes out as another.
//
// The caller must store Decision.Status before it acts on Decision.Want, and announce the
// notices only after that. Everything in Want follows from the stored status, so a crash
// between any two writes changes nothing but timing.
package release

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	serin "serin.dev/serin/api/serin/v1alpha1"
)

// Input is everything that a decision may depend on.
type Input struct {
	Canary   *flagger.Canary
	Observed Observed
	// Command is the oldest command that has no answer yet, if there is one.
	Command *Command
	// Answers are those that have come in to the questions of earlier decisions.
	Answers  []Answer
	Settings Settings
	Now      time.Time
}

// Settings are the controller's flags that bear on timing.
type Settings struct {
	// MinInterval is the shortest that a step can be.
	MinInterval time.Duration
	// DrainDelay is how long pods outlive the route that led to them.
	DrainDelay time.Duration
}

// propagation is the part of a drain that is allowed for a change to reach the proxies.
func (s Settings) propagation() time.Duration { return s.DrainDelay / 3 }

// Observed is the cluster, as far as the state machine cares.
type Observed struct {
	// Target is the canary's pods, under the revision that the user asks for. In a copy, both are the user's workload.
	Target Workload
	// TargetGone is true once a deleted Canary's target is known to be gone or going. One that cannot be read is neither.
	TargetGone bool
	// Primary serves the stable revision. It is Serin's copy, or in place the user's workload.
	Primary Workload
	// Marked is true once the cluster holds the pushes to a workload that is released in place.
	Marked bool
	// CanaryRevision is what the canary's pods run in place. One that an earlier release created may be seen only after the next has begun.
	CanaryRevision string
	// Partition is the pods of the revision in status.partition.
	Partition *flagger.Partition
	// ReplacedAt is when the newest of a StatefulSet's ready pods became so.
	ReplacedAt time.Time
	// UnreadySince has a time for each of its pods that is neither ready nor of the primary's revision.
	UnreadySince []time.Time
	// ChangingMode is true while the Canary counts as deleted, because it is to adopt the app again in
	// another mode. Vacated is then true if nothing of the old mode is in the way.
	ChangingMode, Vacated bool
	// Configs are the checksums of the target's ConfigMaps and Secrets.
	Configs map[string]string
	// Renewing names those of them that machines renew.
	Renewing []string
	// TemplateDigest identifies the target's template without them.
	TemplateDigest string
	// Probes are the requests that the kubelet sends to each of the target's pods.
	Probes []Probe
	// Snapshots are the revisions that are stored whole, of those that status or the command names.
	Snapshots []flagger.Revision
	// FromTarget and FromStable say how each of those differs from the target, and from the stable revision.
	FromTarget, FromStable map[string]Difference
	// EarlierSnapshots is true before adoption if an earlier Canary of this name left any.
	EarlierSnapshots bool
	// Credentials are those of the stable revision and of the candidate.
	Credentials []Credential

	// RoutePending says why the route in status is not in effect. It is empty when it is.
	RoutePending string
	// RouteWritten is true if Serin has nothing left to write of it, so that only the gateway can be late.
	RouteWritten bool
	// RemovedRoutes says of each of status.formerRoutes whether it needs no further write to be out of the way.
	RemovedRoutes []bool
	// UnownedRoutes is true if the route has objects that the garbage collector cannot remove.
	UnownedRoutes bool
	// AdoptInStages is true if a first route has to be in effect before the apex Service or its traffic may move.
	AdoptInStages bool

	// Autoscalers are the users' own bounds of the autoscalers that act on either side.
	Autoscalers []flagger.AutoscalerBounds
	// AutoscalersRaised is true while one of them has bounds of Serin's.
	AutoscalersRaised bool

	// Obstacle says why nothing may go forward: a refused spec, a missing target or CRD.
	// Going back is always allowed.
	Obstacle string
	// Unfit is true if the obstacle also keeps the checks from running, or the canary's share
	// from being routed. The canary then loses its traffic.
	Unfit bool
	// Unread is true if the obstacle is that the workloads could not be read. Nothing is known of them.
	Unread bool
	// ChecksMissing says what the checks lack. It keeps a release from starting.
	ChecksMissing string
	Jobs          Jobs

	// Hold is set while the policies let nothing go forward. TermsChanged is true while status has the
	// terms that a release began with, and the policies have others.
	Hold         *flagger.Hold
	TermsChanged bool
	// Group is set if the Canary is a member of one.
	Group *Group

	Peers Peers
	// Legacy says whether the target is as Flagger last saw it, while the status is Flagger's.
	Legacy TargetChange
}

// Workload is one side of a Canary.
type Workload struct {
	Exists bool
	Sizing Sizing
	// Revision has an empty ID when it cannot be told, as when a ConfigMap is missing.
	Revision flagger.Revision
	// Replicas is how many pods the workload is asked to have.
	Replicas int32
	// Requested is Replicas if the user set it, and 0 if Serin or an autoscaler did.
	Requested int32
	// AutoscalerMin is the user's minimum for the workload, and 0 if it has no autoscaler.
	AutoscalerMin int32

	// Pods is how many pods it has; Ready, how many serve; ReadyNew, how many of these
	// certainly run Revision.
	Pods, Ready, ReadyNew int32
	// PodSelector finds them. It is empty if nothing does.
	PodSelector string
	// Rolled is true when no pod of an earlier template is left.
	Rolled bool
	// Recreates is true when the primary cannot serve while it takes this side's revision, as when
	// it stops all its pods before it starts any.
	Recreates bool
	// Paused is true while a person keeps its controller from starting pods of a new template.
	Paused bool
	// GaveUpAt is when the workload's own controller declared its rollout stuck.
	GaveUpAt time.Time
	// Trouble is that controller's word on why pods are missing, such as a quota.
	Trouble string
}

// Probe is an HTTP request that is sent for as long as a pod runs.
type Probe struct {
	Path   string
	Period time.Duration
}

// Sizing is how much say Serin has in a workload's size.
type Sizing int

// The ways in which workloads are sized.
const (
	// ByReplicas workloads have as many pods as they are asked for.
	ByReplicas Sizing = iota
	// ByNodes workloads have a pod on each of their nodes, or are parked.
	ByNodes
	// ByOthers workloads stand for pods that Serin neither starts nor stops. Their size is 1.
	ByOthers
)

// Empty reports whether the workload has no pods, is asked for none, and has a status that is not behind.
func (w Workload) Empty() bool { return w.Replicas == 0 && w.Pods == 0 && w.Rolled }

// parked reports whether Serin has nothing left to scale down.
func (w Workload) parked() bool { return w.Replicas == 0 || w.Sizing == ByOthers }

// atMostItsSize keeps Serin from waiting for more pods than it can ask a workload for.
func (w Workload) atMostItsSize(pods int32) int32 {
	if w.Sizing == ByReplicas {
		return pods
	}
	return min(pods, max(w.Replicas, 1))
}

// Command is a person's order.
type Command struct {
	UID  types.UID
	Name string
	serin.CanaryCommandSpec
}

// Decision is what is to be stored, done and said.
type Decision struct {
	// Status is the next status. Status.Route is the wanted traffic.
	Status flagger.CanaryStatus
	Want   Want
	// Questions are all that matter now. The work on any other, and its answer, is to be dropped.
	Questions []Question
	Notices   []Notice
	// WakeAt is when to decide again if nothing happens. It is zero at rest.
	WakeAt time.Time
	// WaitingFor is empty unless a release is under way, or waits to start.
	WaitingFor WaitingReason
}

// Want is what the cluster should look like, besides the route.
type Want struct {
	Scope   Scope
	Primary Side
	Target  Side
	// Renew is true if renewed Secrets are to reach the primary, whatever the scope.
	Renew bool
	// Finalizer is true while deleting the Canary would leave something to put right.
	Finalizer bool
	// Turn is true while the Canary uses its turn among datacenters, or lacks nothing else to start.
	Turn bool
	// HandBack is true while a deleted Canary returns its app to the target. Leave takes it out from among its peers.
	HandBack, Leave bool
	// Vacate is true once that is done for a change of mode, in which no garbage collector removes what is left.
	Vacate bool
	// StuckSince is how long ago a StatefulSet's pod must have become unready, to be given up on.
	StuckSince time.Time
	// RemoveRoutes says of each of status.formerRoutes whether its time is up.
	RemoveRoutes []bool
	// Jobs are those of hooks that are to run, whatever the scope.
	Jobs []Job
}

// Scope is how much of the cluster may be written.
type Scope int

// The scopes, from the narrowest.
const (
	WriteNothing Scope = iota
	WriteRouteOnly
	WriteEverything
)

// Side is what is wanted of one workload.
type Side struct {
	// Revision is the snapshot that it should run. When empty, its template is left alone.
	Revision string
	// Replicas is its size. It equals the observed size where Serin has no opinion.
	Replicas int32
	// Floor is the least that its autoscaler may ask for. At 0, the user's bounds hold.
	Floor int32
	// Parked asks that an autoscaler which can start pods from none be kept from it.
	Parked bool
}

// Notice is something that happened, to be told once.
type Notice struct {
	Reason  string
	Message string
	Warning bool
	// Muted asks that no alert be sent.
	Muted bool
	// Ended is set when the notice is of a release's end.
	Ended *flagger.ReleaseRecord
	// Cause is the part of a rollback's message that says why.
	Cause string
}
