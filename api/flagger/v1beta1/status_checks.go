package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CheckOutcome is the result of one check. Only a pass advances a release.
type CheckOutcome string

// The four outcomes of a check.
const (
	CheckPassed CheckOutcome = "Pass"
	CheckFailed CheckOutcome = "Fail"
	CheckNoData CheckOutcome = "NoData"
	CheckError  CheckOutcome = "Error"
)

// ReasonNoFreshData marks a check without data whose provider has nothing yet that is as new as
// the release. Vendors report late, so it holds the release whatever onNoData says.
const ReasonNoFreshData = "NoFreshData"

// Measurement is one check's latest result.
type Measurement struct {
	// The metric's name in the analysis.
	Name string `json:"name"`
	// Pass, Fail, NoData or Error. A round with any Fail counts as one failed check, and the metric's
	// onNoData and onError decide the last two.
	Outcome CheckOutcome `json:"outcome"`
	// Unset unless the provider gave a number.
	// +optional
	Value *float64 `json:"value,omitempty"`
	// +optional
	Min *float64 `json:"min,omitempty"`
	// +optional
	Max *float64 `json:"max,omitempty"`
	// The primary's value, where the check failed and the primary breaks the same bound.
	// It is measured only under analysis.comparison.
	// +optional
	PrimaryValue *float64 `json:"primaryValue,omitempty"`
	// The unit of the value and its bounds, where it is known: "%" or "ms".
	// +optional
	Unit string `json:"unit,omitempty"`
	// Why the check did not pass, in one word.
	// +optional
	Reason string `json:"reason,omitempty"`
	// What was found, as a clause that can follow the metric's name.
	// +optional
	Message string      `json:"message,omitempty"`
	Time    metav1.Time `json:"time"`
}

// TrailPoint is a past round of checks.
type TrailPoint struct {
	Time metav1.Time `json:"time"`
	Step int32       `json:"step"`
	// The canary's weight at the time.
	// +optional
	Weight int32 `json:"weight,omitempty"`
	// The checks that gave a number, by name.
	// +optional
	Values map[string]float64 `json:"values,omitempty"`
}
