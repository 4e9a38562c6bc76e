package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// GateKind is the type of a webhook, or one of the gates that only a person opens.
type GateKind string

// The gates that only a person opens.
const (
	// GateApproval follows a step that asks for approval.
	GateApproval GateKind = "approval"
	// GateTakeOver holds a revision that Flagger may or may not have judged.
	GateTakeOver GateKind = "take-over"
)

// Gate is a closed gate. The promote command opens any.
type Gate struct {
	Kind GateKind `json:"kind"`
	// The revision that is held.
	Revision string `json:"revision"`
	// The name of the webhook that keeps it closed, if one does.
	// +optional
	Hook string `json:"hook,omitempty"`
	// When the gate was first found closed.
	Since metav1.MicroTime `json:"since"`
	// When the revision is rolled back if the gate stays closed.
	// +optional
	Deadline *metav1.MicroTime `json:"deadline,omitempty"`
}

// Clearance is what a revision has been granted before its release could start.
type Clearance struct {
	Revision string `json:"revision"`
	// The gates that have opened.
	// +optional
	Opened []GateKind `json:"opened,omitempty"`
	// The CanaryCommand that lifted a rejection of the revision, here or in another datacenter.
	// +optional
	RetriedBy string `json:"retriedBy,omitempty"`
	// A person has waived all steps, checks and gates.
	// +optional
	Waived bool `json:"waived,omitempty"`
	// The CanaryOverride that exempts the revision from the policies' freezes and windows.
	// +optional
	Override *CommandRecord `json:"override,omitempty"`
	// A person paused an earlier release of the same change, so this one starts paused.
	// +optional
	Paused bool `json:"paused,omitempty"`
	// The commands that were obeyed, oldest first.
	// +optional
	Commands []CommandRecord `json:"commands,omitempty"`
}

// CommandRecord is a CanaryCommand that was obeyed.
type CommandRecord struct {
	Name   string `json:"name"`
	Action string `json:"action"`
	// Who the command said that it came from.
	// +optional
	By string `json:"by,omitempty"`
	// +optional
	Reason string `json:"reason,omitempty"`
	// The step that the release was on.
	// +optional
	Step int32       `json:"step,omitempty"`
	Time metav1.Time `json:"time"`
}

// CommandAnswer is what became of a CanaryCommand.
type CommandAnswer struct {
	UID     types.UID `json:"uid"`
	Obeyed  bool      `json:"obeyed"`
	Message string    `json:"message"`
}

// HoldReason says what holds a revision.
type HoldReason string

// The reasons for a hold.
const (
	HoldFrozen         HoldReason = "Frozen"
	HoldWindowClosed   HoldReason = "WindowClosed"
	HoldPolicyUnusable HoldReason = "PolicyUnusable"
	HoldGroup          HoldReason = "WaitingForGroup"
	HoldGroupUnusable  HoldReason = "GroupUnusable"
)

// Hold keeps a revision from its start, its next step and its promotion. It has no deadline, and checks go on.
type Hold struct {
	Reason HoldReason `json:"reason"`
	// Why, in words.
	Message string `json:"message"`
	// When it ends by itself, if it does.
	// +optional
	Until *metav1.Time `json:"until,omitempty"`
}

// GroupStatus is what the other members of a CanaryGroup need to know of this one.
type GroupStatus struct {
	// The name of the CanaryGroup.
	Name string `json:"name"`
	// The revision that this member has to release.
	Revision string `json:"revision"`
	// When that was first seen.
	JoinedAt metav1.MicroTime `json:"joinedAt"`
	// The number of each other member's last decided release at that time. A later one that fails takes this member with it.
	// +optional
	Decided map[string]int64 `json:"decided,omitempty"`
	// Nothing but the group keeps this member from its next step.
	// +optional
	Ready bool `json:"ready,omitempty"`
	// Nothing but the group keeps it from its promotion.
	// +optional
	Passed bool `json:"passed,omitempty"`
}
