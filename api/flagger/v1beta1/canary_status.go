package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Phase is where a Canary stands in its life cycle.
// +kubebuilder:validation:Enum="";Initializing;Initialized;Waiting;Progressing;WaitingPromotion;Promoting;Finalising;Succeeded;Failed;Terminating;Terminated
type Phase string

// The phases, as Flagger names them.
const (
	PhaseInitializing     Phase = "Initializing"
	PhaseInitialized      Phase = "Initialized"
	PhaseWaiting          Phase = "Waiting"
	PhaseProgressing      Phase = "Progressing"
	PhaseWaitingPromotion Phase = "WaitingPromotion"
	PhasePromoting        Phase = "Promoting"
	PhaseFinalising       Phase = "Finalising"
	PhaseSucceeded        Phase = "Succeeded"
	PhaseFailed           Phase = "Failed"
	PhaseTerminating      Phase = "Terminating"
	PhaseTerminated       Phase = "Terminated"
)

// CanaryStatus is the controller's only memory. Routes and pods are derived from it.
type CanaryStatus struct {
	// Empty until the adoption begins. It is never left out, as Argo CD's health check fails without it.
	// +optional
	// +kubebuilder:default=""
	Phase Phase `json:"phase"`
	// One sentence on what the Canary is doing or waiting for.
	// +optional
	Message string `json:"message,omitempty"`
	// The generation of the spec that this status answers.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// The percentage of traffic that goes to the canary. It stays 0 in an A/B test.
	// With service.splitByReplicas it is the share that the ready pods really give.
	// +optional
	CanaryWeight int32 `json:"canaryWeight"`
	// Rounds of checks that failed in this release.
	// +optional
	FailedChecks int32 `json:"failedChecks"`
	// Rounds begun in an A/B or blue/green release.
	// +optional
	Iterations int32 `json:"iterations"`
	// The revision last taken up.
	// +optional
	LastAppliedSpec string `json:"lastAppliedSpec,omitempty"`
	// The revision last promoted.
	// +optional
	LastPromotedSpec string `json:"lastPromotedSpec,omitempty"`
	// Checksums of the ConfigMaps and Secrets of the revision last taken up.
	// A Secret's is salted with its UID, so that those who may read the Canary cannot use it to test guesses.
	// +optional
	TrackedConfigs map[string]string `json:"trackedConfigs,omitempty"`
	// When this status last changed.
	// +optional
	LastTransitionTime *metav1.Time `json:"lastTransitionTime,omitempty"`
	// The cookie that keeps a client on the canary. It is kept here so that a restart of the controller moves nobody.
	// +optional
	SessionAffinityCookie string `json:"sessionAffinityCookie,omitempty"`
	// The cookie that keeps a client on the primary.
	// +optional
	PrimarySessionAffinityCookie string `json:"primarySessionAffinityCookie,omitempty"`
	// The canary's former cookie, which browsers are told to drop.
	// +optional
	PreviousSessionAffinityCookie string `json:"previousSessionAffinityCookie,omitempty"`
	// Promoted has the phase as its reason. Accepted is false if the spec is refused, and otherwise its message holds
	// any warnings. ResolvedRefs is false while something that the Canary needs is missing. The others are there only
	// while they have something to say, or with spec.healthConditions.
	// +optional
	Conditions []Condition `json:"conditions,omitempty"`

	// The revision that the primary returns to, whatever happens. Each revision is stored in a ControllerRevision, with
	// immutable copies of its configuration. These stay while it is among the last ten releases, or a workload reads
	// them.
	// +optional
	Stable *Revision `json:"stable,omitempty"`
	// What the target asks for, as last seen.
	// +optional
	Target *TargetStatus `json:"target,omitempty"`
	// The revision whose release cannot start yet, in phase Waiting.
	// +optional
	Pending *Revision `json:"pending,omitempty"`
	// What the pending revision has been granted so far.
	// +optional
	Clearance *Clearance `json:"clearance,omitempty"`
	// The webhook or the person that the Canary is waiting for.
	// +optional
	Gate *Gate `json:"gate,omitempty"`
	// The revision that was last rolled back. It is not released again until someone retries it.
	// +optional
	Rejected string `json:"rejected,omitempty"`
	// Secrets that a machine has renewed, and that the primary does not read yet.
	// +optional
	Renewals []Renewal `json:"renewals,omitempty"`
	// The primary's size, so that a deleted primary returns as large as it was.
	// +optional
	PrimaryReplicas int32 `json:"primaryReplicas,omitempty"`
	// Where the stable revision listens, while that is not the target port that the spec names.
	// +optional
	StablePort *StablePort `json:"stablePort,omitempty"`
	// The target has pods that may have read another configuration than its present one.
	// A release replaces them before it judges.
	// +optional
	StalePods bool `json:"stalePods,omitempty"`
	// Which of a StatefulSet's pods are the canary. While it is unset, all are the primary's.
	// +optional
	Partition *Partition `json:"partition,omitempty"`
	// What the CanaryPolicies that select this Canary add to its spec. A release keeps those that it began with.
	// +optional
	Policy *PolicyStatus `json:"policy,omitempty"`
	// The Canary's part in its CanaryGroup's release, while it has one.
	// +optional
	Group *GroupStatus `json:"group,omitempty"`
	// The policy or the group that keeps a revision from going further.
	// +optional
	Hold *Hold `json:"hold,omitempty"`
	// What the route is to do. Unset until Serin has taken the route over.
	// +optional
	Route *RouteStatus `json:"route,omitempty"`
	// The traffic is shifted in the user's own routes, and Serin writes none.
	// +optional
	UserRoutes bool `json:"userRoutes,omitempty"`
	// Since when the Canary has been waiting for something that has a deadline.
	// +optional
	Wait *Wait `json:"wait,omitempty"`
	// Since when a side that is about to get its first traffic has had its pods ready.
	// +optional
	ReadySince *metav1.MicroTime `json:"readySince,omitempty"`
	// The release under way.
	// +optional
	Release *Release `json:"release,omitempty"`
	// The users' own bounds of the autoscalers whose minimum Serin may have raised.
	// +optional
	Autoscalers []AutoscalerBounds `json:"autoscalers,omitempty"`
	// The latest round of checks. Of more than 50, those that passed are left out first.
	// +optional
	Measurements []Measurement `json:"measurements,omitempty"`
	// The last 30 rounds of checks of the latest release, oldest first.
	// +optional
	Trail []TrailPoint `json:"trail,omitempty"`
	// The steps that the latest release took, whatever the spec says by now. Once it has ended, those
	// that it did not reach follow. There are at most 100, and the earliest are left out first.
	// +optional
	Steps []StepRecord `json:"steps,omitempty"`
	// The numbers of ended releases whose post-rollout hooks have yet to be called.
	// +optional
	Unreported []int64 `json:"unreported,omitempty"`
	// The Jobs that hooks are running, and those whose result still counts.
	// +optional
	Jobs []JobRun `json:"jobs,omitempty"`
	// What the comparisons with the primary have found. It stays until the next release begins. Editing a comparison
	// starts its evidence again, unless only warmUp or falseAlarmPercent changed.
	// +optional
	Comparison *ComparisonStatus `json:"comparison,omitempty"`
	// The series that the latest release's built-in checks and comparisons read. Each side has its own choice, so a
	// release may change the app's metrics library.
	// +optional
	Series *SeriesStatus `json:"series,omitempty"`
	// The watch that follows a promotion, while it lasts.
	// +optional
	Watch *Watch `json:"watch,omitempty"`
	// What is known of the latest release that was rolled back, or that the watch undid.
	// +optional
	Failure *FailureReport `json:"failure,omitempty"`
	// The last ten releases, newest first.
	// +optional
	History []ReleaseRecord `json:"history,omitempty"`
	// The answer to the latest CanaryCommand, which keeps it from being obeyed twice.
	// +optional
	LastCommand *CommandAnswer `json:"lastCommand,omitempty"`
	// The provider, references and service of the last spec that was accepted.
	// While a later spec is refused, routes are kept and rolled back with these.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	AcceptedSpec *runtime.RawExtension `json:"acceptedSpec,omitempty"`
	// Routes of an earlier provider or service name, which are kept until the present one is in effect.
	// +optional
	FormerRoutes []FormerRoute `json:"formerRoutes,omitempty"`
	// The datacenters that release this service, by name. Only the consul provider has any.
	// +optional
	Datacenters []DatacenterStatus `json:"datacenters,omitempty"`
}

// Partition sets the pods of one revision apart from the rest of a StatefulSet.
type Partition struct {
	Revision string `json:"revision"`
	// The ordinals of its pods, by which the checks tell the sides apart.
	// +optional
	Ordinals []int32 `json:"ordinals,omitempty"`
	// The ordinals of the stable pods.
	// +optional
	StableOrdinals []int32 `json:"stableOrdinals,omitempty"`
	// When a pod last changed sides. Older samples under its name are the stable revision's.
	// +optional
	GrownAt *metav1.MicroTime `json:"grownAt,omitempty"`
}

// FormerRoute is a route that the spec no longer asks for.
type FormerRoute struct {
	// The accepted spec that it was made from.
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec runtime.RawExtension `json:"spec"`
	// When its successor was seen in effect. It is removed one drain delay later.
	// +optional
	ReplacedAt *metav1.MicroTime `json:"replacedAt,omitempty"`
}

// Revision names an immutable snapshot of a pod template and its configuration.
type Revision struct {
	ID string `json:"id"`
	// +optional
	Images []string `json:"images,omitempty"`
	// The revision was found running in a primary that Serin did not create.
	// +optional
	Inherited bool `json:"inherited,omitempty"`
	// For each Secret that was renewed since, the copy that the primary reads in place of the snapshot's.
	// +optional
	Renewed map[string]string `json:"renewed,omitempty"`
	// The revision came back by an undo, in which no canary stands in. The primary then starts new pods before it stops old ones.
	// +optional
	Surge bool `json:"surge,omitempty"`
}

// Renewal is a version of a Secret on its way to the primary.
type Renewal struct {
	// The Secret, as in "secret/web-tls".
	Secret string `json:"secret"`
	// The copy that holds this version.
	Copy string `json:"copy"`
	// When this version was first seen.
	SeenAt metav1.MicroTime `json:"seenAt"`
	// Since when the primary has been behind, by this version or an earlier one.
	Since metav1.MicroTime `json:"since"`
	// This version was pushed together with a revision, or failed a release of its own. Only a promotion takes it to the primary.
	// +optional
	Withheld bool `json:"withheld,omitempty"`
}

// StablePort is the port on which a revision takes the app's traffic.
type StablePort struct {
	Revision   string             `json:"revision"`
	TargetPort intstr.IntOrString `json:"targetPort"`
}

// Traffic says which requests reach the canary. The zero value sends it none.
type Traffic struct {
	// The percentage of requests that the canary answers; with match, of the matching requests.
	// +optional
	Weight int32 `json:"weight"`
	// Only requests that meet one of these conditions can reach the canary.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Match []AnalysisMatch `json:"match,omitempty"`
	// The percentage of requests that is copied to the canary, whose answers are dropped.
	// +optional
	Mirror int32 `json:"mirror,omitempty"`
}

// ReachesCanary reports whether any request arrives at the canary.
func (t Traffic) ReachesCanary() bool { return t.Weight > 0 || t.Mirror > 0 }

// RouteStatus is the traffic that the route is to carry, and whether it does.
type RouteStatus struct {
	Traffic `json:",inline"`
	// The apex Service still leads to the target, or does so again. It changes only while
	// the route bypasses it: a Service whose ports change has no endpoints for a moment.
	// +optional
	ApexOnTarget bool `json:"apexOnTarget,omitempty"`
	// The Canary is being deleted, and the route leads to the target again.
	// +optional
	HandedBack bool `json:"handedBack,omitempty"`
	// When the route was seen to be in effect. Steps and drains are timed from here.
	// +optional
	Since *metav1.MicroTime `json:"since,omitempty"`
}

// Wait is a wait that the progress deadline limits.
type Wait struct {
	Since metav1.MicroTime `json:"since"`
	// The deadline has passed, with nothing safer to do than to say so and wait on.
	// +optional
	Overdue bool `json:"overdue,omitempty"`
}

// TargetStatus lets a client tell whether the controller has seen the target as it is now.
type TargetStatus struct {
	// The ID of the target's revision.
	Revision string `json:"revision"`
	// A digest of the target's template alone.
	Template string `json:"template"`
	// Checksums of the target's ConfigMaps and Secrets.
	// +optional
	Configs map[string]string `json:"configs,omitempty"`
	// When somebody pushed the revision, until it has traffic or a verdict.
	// +optional
	PushedAt *metav1.MicroTime `json:"pushedAt,omitempty"`
}
