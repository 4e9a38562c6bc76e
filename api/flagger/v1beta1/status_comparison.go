package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ComparisonStatus is what the comparisons of the latest release have found. It stays after that
// release has ended, until the next one begins.
type ComparisonStatus struct {
	// The number of the release.
	Release int64 `json:"release"`
	// When the two sides were last counted, or else when the canary got its first traffic.
	LookedAt metav1.MicroTime `json:"lookedAt"`
	// The most ready pods that the canary has had. More than these begin a warm-up.
	// It is 0 while the sides cannot be compared.
	// +optional
	Pods int32 `json:"pods,omitempty"`
	// When the latest warm-up ends.
	// +optional
	WarmAt metav1.MicroTime `json:"warmAt,omitzero"`
	// One for each comparison: errorRate, latency, cpu, memory, then the custom ones.
	// +optional
	Results []ComparisonResult `json:"results,omitempty"`
}

// ComparisonVerdict is where one comparison stands.
type ComparisonVerdict string

// The verdicts. Worse rolls the release back, and NoData and Error hold it. docs/releases/comparison.md says when the others do.
const (
	// VerdictPending is a comparison that has counted nothing yet, as during a warm-up.
	VerdictPending ComparisonVerdict = "Pending"
	// VerdictUndecided is one with too little traffic to tell either way.
	VerdictUndecided ComparisonVerdict = "Undecided"
	// VerdictNoWorse has shown the canary to be within the tolerance.
	VerdictNoWorse ComparisonVerdict = "NoWorse"
	// VerdictWorse has shown it to be beyond.
	VerdictWorse  ComparisonVerdict = "Worse"
	VerdictNoData ComparisonVerdict = "NoData"
	VerdictError  ComparisonVerdict = "Error"
)

// ComparisonResult is one comparison's findings so far.
type ComparisonResult struct {
	// errorRate, latency, cpu, memory, or the name of a custom comparison.
	Name    string            `json:"name"`
	Verdict ComparisonVerdict `json:"verdict"`
	// The findings in words: "canary fails 0.71% of requests, primary 0.10%: at least 3.2 times worse".
	Message string `json:"message"`

	// Everything that has been counted.
	Tallies `json:",inline"`
	// For latency: a request is bad if it takes longer than this many milliseconds.
	// +optional
	SlowerThan float64 `json:"slowerThan,omitempty"`
	// For cpu and memory: what was last measured.
	// +optional
	Usage *Usage `json:"usage,omitempty"`
	// The evidence against the canary, as a percentage of what rolls it back.
	// +optional
	Evidence int32 `json:"evidence"`
	// With the verdict Worse: the canary's share is at least this many times the primary's.
	// +optional
	AtLeast float64 `json:"atLeast,omitempty"`
	// With the verdict Worse: the endpoint at which the canary is worse, if it is not in all.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`
	// With the verdict Undecided: a share of up to about this percentage could have gone unseen.
	// +optional
	UnseenPercent float64 `json:"unseenPercent,omitempty"`
	// The counts over time, oldest first, for charts. Beyond 20, neighbours are merged.
	// +optional
	Points []ComparisonPoint `json:"points,omitempty"`

	// What the next look builds on.
	Memory ComparisonMemory `json:"memory"`
}

// Usage is what a pod of each side uses on average, in millicores or MiB.
type Usage struct {
	Canary  float64 `json:"canary"`
	Primary float64 `json:"primary"`
	// The most that the canary may use, at its share of the load.
	// +optional
	Tolerated float64 `json:"tolerated,omitempty"`
}

// Tally counts events on one side.
type Tally struct {
	Total int64 `json:"total"`
	// How many of them failed, or were slow.
	Bad int64 `json:"bad"`
}

// Percent is the share of bad events, and 0 where there are no events.
func (t Tally) Percent() float64 { return 100 * float64(t.Bad) / float64(max(t.Total, 1)) }

// Plus adds up two tallies.
func (t Tally) Plus(other Tally) Tally { return Tally{t.Total + other.Total, t.Bad + other.Bad} }

// Tallies are both sides' counts over one stretch of time.
type Tallies struct {
	Canary  Tally `json:"canary"`
	Primary Tally `json:"primary"`
}

// Plus adds up two stretches of time.
func (t Tallies) Plus(other Tallies) Tallies {
	return Tallies{t.Canary.Plus(other.Canary), t.Primary.Plus(other.Primary)}
}

// ComparisonPoint is what was counted since the point before it.
type ComparisonPoint struct {
	Time    metav1.Time `json:"time"`
	Tallies `json:",inline"`
	// The evidence at that time, as a percentage of what rolls the canary back.
	// +optional
	Evidence int32 `json:"evidence"`
}

// ComparisonMemory is the state of a sequential test.
type ComparisonMemory struct {
	// A digest of the settings that the rest holds for. Under other settings the test begins again.
	Settings string `json:"settings"`
	// Where each side's next window begins.
	Cursor ComparisonCursor `json:"cursor"`
	// How many windows have been counted.
	// +optional
	Windows int32 `json:"windows,omitempty"`
	// For latency: slowerThan as the histogram's le label spells it.
	// +optional
	Bucket string `json:"bucket,omitempty"`
	// The log-likelihood of the counts so far, under each of a fixed list of ratios between the sides.
	// +optional
	Ratios []float64 `json:"ratios,omitempty"`
	// The same for the ratios above the tolerated one, if a regression began at some later window.
	// +optional
	Late []float64 `json:"late,omitempty"`
	// For errorRate: the few endpoints that have a test of their own.
	// +optional
	Suspects []SuspectEndpoint `json:"suspects,omitempty"`
	// How many endpoints have been given one.
	// +optional
	Suspected int32 `json:"suspected,omitempty"`
	// For cpu and memory: how many of the latest windows in a row were beyond the tolerance.
	// +optional
	Excesses int32 `json:"excesses,omitempty"`
	// How bursty the primary has been.
	// +optional
	Bursts BurstMemory `json:"bursts,omitzero"`
}

// SuspectEndpoint is the state of one endpoint's test.
type SuspectEndpoint struct {
	Name string `json:"name"`
	// Counts the suspects from 1. Later ones get a smaller part of the chance of a false alarm.
	Number int32 `json:"number"`
	// What has been counted since it became a suspect.
	Tallies `json:",inline"`
	// +optional
	Ratios []float64 `json:"ratios,omitempty"`
}

// ComparisonCursor holds the times up to which the sides have been counted.
type ComparisonCursor struct {
	Canary  metav1.MicroTime `json:"canary"`
	Primary metav1.MicroTime `json:"primary"`
	// The times are those of a start or a warm-up's end, and not of scrapes. The canary's next
	// scrape may then hold earlier requests, even an earlier revision's.
	// +optional
	Fresh bool `json:"fresh,omitempty"`
}

// BurstMemory is what the primary's windows have shown of its bursts.
type BurstMemory struct {
	// How many windows have been seen.
	// +optional
	Windows int32 `json:"windows,omitempty"`
	// The latest of them.
	// +optional
	Recent []Tally `json:"recent,omitempty"`
	// Their log-likelihood under each of a fixed list of degrees of burstiness.
	// +optional
	Shapes []float64 `json:"shapes,omitempty"`
}
