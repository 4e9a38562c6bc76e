package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Outcome is how a release ended.
type Outcome string

// The ways in which a release ends.
const (
	OutcomePromoted   Outcome = "Promoted"
	OutcomeRolledBack Outcome = "RolledBack"
	OutcomeSuperseded Outcome = "Superseded"
	OutcomeCancelled  Outcome = "Cancelled"
	// OutcomeRestored ends an undo.
	OutcomeRestored Outcome = "Restored"
)

// Release is the state of one attempt to promote a revision.
type Release struct {
	// Counts this Canary's releases from 1.
	Number    int64       `json:"number"`
	Candidate Revision    `json:"candidate"`
	StartedAt metav1.Time `json:"startedAt"`
	// The CanaryCommand that started this release, if one did.
	// +optional
	StartedBy string `json:"startedBy,omitempty"`
	// The latest commands that were obeyed, oldest first.
	// +optional
	Commands []CommandRecord `json:"commands,omitempty"`
	// A person has stopped the release from going further. Checks go on.
	// +optional
	Paused bool `json:"paused,omitempty"`
	// A person has waived the remaining steps, checks and gates.
	// +optional
	Waived bool `json:"waived,omitempty"`
	// The CanaryOverride that exempts this release from the policies' freezes and windows.
	// +optional
	Override *CommandRecord `json:"override,omitempty"`
	// Set if the candidate is an earlier stable revision, which goes straight into the primary.
	// +optional
	Undo *Undo `json:"undo,omitempty"`

	// The current step, from 1; 0 before the first.
	// +optional
	Step int32 `json:"step"`
	// How many steps there are.
	// +optional
	Steps int32 `json:"steps"`
	// The traffic that the current step asks for. The route differs while pods are missing.
	// +optional
	Wanted Traffic `json:"wanted"`
	// When the candidate was first put to the test. Older data is of another revision.
	// +optional
	JudgedSince *metav1.MicroTime `json:"judgedSince,omitempty"`
	// When the next round of checks is due. Rounds go on whatever a step is waiting for.
	// +optional
	DueAt *metav1.MicroTime `json:"dueAt,omitempty"`
	// When the checks last answered.
	// +optional
	CheckedAt *metav1.MicroTime `json:"checkedAt,omitempty"`
	// When the current step has had its time. Unset until its pods and its route are in place.
	// +optional
	EndsAt *metav1.MicroTime `json:"endsAt,omitempty"`
	// The current step has had its time and passed. Only gates can hold it now.
	// +optional
	Served bool `json:"served,omitempty"`
	// The gates behind the current step that have opened.
	// +optional
	Opened []GateKind `json:"opened,omitempty"`
	// Why the pre-rollout hooks last failed, until they pass.
	// +optional
	PreRolloutFailure string `json:"preRolloutFailure,omitempty"`
	// The latest round of checks passed.
	// +optional
	Passing bool `json:"passing,omitempty"`
	// When the canary first lost pods since it last had them all for a round of checks.
	// +optional
	UnsteadySince *metav1.MicroTime `json:"unsteadySince,omitempty"`
	// Since when checks without an answer have held the release.
	// +optional
	HeldSince *metav1.MicroTime `json:"heldSince,omitempty"`
	// Since when the canary's traffic is withdrawn, to see whether a primary that fails too recovers without it.
	// +optional
	WithdrawnSince *metav1.MicroTime `json:"withdrawnSince,omitempty"`
	// How many times in a row the primary has done so at once.
	// +optional
	Recoveries int32 `json:"recoveries,omitempty"`
	// What the latest round or look that found failures has seen.
	// +optional
	Damage Damage `json:"damage,omitzero"`
	// The restarts and evictions of both sides' pods since the candidate was first judged.
	// +optional
	Crashes Crashes `json:"crashes,omitzero"`

	// The sizes that shares of traffic are measured against.
	Size ReleaseSize `json:"size"`

	// How far the candidate has got into the primary.
	// +optional
	Promotion PromotionStage `json:"promotion,omitempty"`
	// Set once the release is decided. Traffic and pods are then wound down.
	// +optional
	Outcome Outcome `json:"outcome,omitempty"`
}

// Crashes compares the sides by how often their pods restart or are evicted.
type Crashes struct {
	// +optional
	Canary CrashTally `json:"canary,omitzero"`
	// +optional
	Primary CrashTally `json:"primary,omitzero"`
	// The rounds in which the canary crashed, and had done so more often than the primary.
	// +optional
	Strikes int32 `json:"strikes,omitempty"`
}

// CrashTally counts one side's crashes.
type CrashTally struct {
	// +optional
	Count int32 `json:"count,omitempty"`
	// The side's pods, added up over the rounds.
	// +optional
	PodRounds int32 `json:"podRounds,omitempty"`
	// The time of the latest crash that is counted.
	// +optional
	Latest metav1.Time `json:"latest,omitzero"`
	// Its container and reason.
	// +optional
	What string `json:"what,omitempty"`
}

// PromotionStage is how far a candidate has got into the primary.
type PromotionStage string

// The stages of a promotion.
const (
	// PromotionMakingRoom empties a primary of traffic before it stops all its pods at once.
	PromotionMakingRoom PromotionStage = "MakingRoom"
	// PromotionRolling replaces the primary's pods.
	PromotionRolling PromotionStage = "Rolling"
	// PromotionRolled returns traffic to the primary.
	PromotionRolled PromotionStage = "Rolled"
)

// ReleaseSize holds the pod counts of a release.
type ReleaseSize struct {
	// The primary's size when the release began, or in place its largest since. This many pods carry 100%.
	Primary int32 `json:"primary"`
	// How many pods were ready when it began.
	// +optional
	PrimaryReady int32 `json:"primaryReady"`
	// The canary's size before any share of traffic asks for more.
	Canary int32 `json:"canary"`
	// The most pods that the canary's traffic has needed. None of them go before the end.
	// +optional
	Peak int32 `json:"peak,omitempty"`
	// The replicas that the user set on the target, which the primary takes over with the promotion.
	// +optional
	Requested int32 `json:"requested,omitempty"`
}

// AutoscalerBounds are the bounds of a HorizontalPodAutoscaler, as its owner set them.
type AutoscalerBounds struct {
	Name        string `json:"name"`
	MinReplicas int32  `json:"minReplicas"`
	MaxReplicas int32  `json:"maxReplicas"`
}

// ReleaseRecord is a release that has been decided.
type ReleaseRecord struct {
	Number   int64    `json:"number"`
	Revision Revision `json:"revision"`
	// The revision that was stable when the release began.
	// +optional
	Stable string `json:"stable,omitempty"`
	// The images of that revision.
	// +optional
	StableImages []string `json:"stableImages,omitempty"`
	Outcome      Outcome  `json:"outcome"`
	// The cause in one word, for scripts.
	Reason string `json:"reason"`
	// +optional
	Message   string      `json:"message,omitempty"`
	StartedAt metav1.Time `json:"startedAt"`
	// +optional
	StartedBy string      `json:"startedBy,omitempty"`
	EndedAt   metav1.Time `json:"endedAt"`
	// The latest commands that were obeyed, oldest first.
	// +optional
	Commands []CommandRecord `json:"commands,omitempty"`
	// The CanaryOverride that exempted the release from the policies' freezes and windows.
	// +optional
	Override *CommandRecord `json:"override,omitempty"`
	// The CanaryGroup whose release it was part of.
	// +optional
	Group string `json:"group,omitempty"`
	// The member of that group whose failure rolled it back.
	// +optional
	FailedMember string `json:"failedMember,omitempty"`
}

// StepRecord is a step of a release, as it was planned at the time.
type StepRecord struct {
	// Its place in the plan, from 1. After an edit of the plan, a number can be skipped or come again.
	Number int32 `json:"number"`
	// The percentage of requests that the canary answers.
	// +optional
	Weight int32 `json:"weight,omitempty"`
	// The weight is of the requests that meet a match.
	// +optional
	Matched bool `json:"matched,omitempty"`
	// The percentage of requests that is copied to the canary.
	// +optional
	Mirror int32 `json:"mirror,omitempty"`
	// The least time that the step takes.
	// +optional
	Seconds int64 `json:"seconds,omitempty"`
	// A person has to promote it.
	// +optional
	Approval bool `json:"approval,omitempty"`
	// The release ended before this step.
	// +optional
	NotReached bool `json:"notReached,omitempty"`
}

// Undo is what a return to an earlier revision has to remember.
type Undo struct {
	// The target's revision when the undo began. It counts as rejected afterwards.
	// +optional
	From string `json:"from,omitempty"`
	// What the watch after the promotion found. It is empty if a person asked for the undo.
	// +optional
	Cause string `json:"cause,omitempty"`
}
