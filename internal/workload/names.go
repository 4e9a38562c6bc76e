package workload

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// The labels and annotations that this package reads and writes. Stored objects carry them,
// so they never change.
const (
	// CanaryLabel and RevisionLabel are on snapshots and config copies.
	CanaryLabel   = "serin.dev/canary"
	RevisionLabel = "serin.dev/revision"
	// PrimaryLabel is on the primary's pods, and on no others.
	PrimaryLabel = "serin.dev/primary"
	// CanaryPodLabel is on the canary's pods in a release in place, and on no others.
	CanaryPodLabel = "serin.dev/canary-of"
	// HeldByLabel marks a workload whose pushes are held in admission, and names its Canary.
	HeldByLabel = "serin.dev/held-by"
	// ServiceLabel is put on a pod template by its owner, where one Service has to select both sides.
	ServiceLabel = "serin.dev/service"

	// RevisionAnnotation says which snapshot a primary was rendered from.
	RevisionAnnotation = "serin.dev/revision"
	// HeldAnnotation tells the hold's pause from a person's.
	HeldAnnotation = "serin.dev/held"
	// AskedForAnnotation names the user's revision, while Serin has given their workload another template.
	AskedForAnnotation = "serin.dev/asked-for"
	// CopyOfAnnotation names a config copy's original.
	CopyOfAnnotation = "serin.dev/copy-of"
	// RaisedAnnotation holds the bounds that Serin gave an autoscaler, to tell them from the user's, and whether Serin keeps it active.
	RaisedAnnotation = "serin.dev/raised-to"
	// OwnBoundsAnnotation holds the user's bounds meanwhile, for a restore or a new Canary.
	OwnBoundsAnnotation = "serin.dev/raised-from"
	// TrackingAnnotation, set to "disabled", keeps a config out of revisions.
	TrackingAnnotation = "flagger.app/config-tracking"
	// RenewedAnnotation says whether a machine renews a Secret: "true" or "false".
	RenewedAnnotation = "serin.dev/auto-renewed"

	// flaggerIDAnnotation is what Flagger changes to roll a primary.
	flaggerIDAnnotation = "flagger-id"
	primarySuffix       = "-primary"
)

// RevisionLabels mark what belongs to one revision of one Canary.
func RevisionLabels(canary, revision string) map[string]string {
	return map[string]string{CanaryLabel: LabelValue(canary), RevisionLabel: revision}
}

// LabelValue turns an object's name into a label value that no other name gives.
func LabelValue(name string) string {
	if len(name) <= validation.LabelValueMaxLength {
		return name
	}
	return withSuffix(name, "-"+digest([]byte(name), 10), validation.LabelValueMaxLength)
}

// withSuffix shortens a name until the suffix fits. The suffix must make it unique.
func withSuffix(name, suffix string, limit int) string {
	return strings.TrimRight(name[:min(len(name), limit-len(suffix))], ".-") + suffix
}

func copyName(canary, revision string, ref ConfigRef) string {
	suffix := primarySuffix + "-" + digest([]byte(canary+"/"+revision+"/"+ref.Key()), 10)
	return withSuffix(ref.Name, suffix, validation.DNS1123SubdomainMaxLength)
}

// SnapshotName is the name of the ControllerRevision that holds a snapshot.
func SnapshotName(canary, revision string) string {
	return LabelValue(canary) + "-" + revision
}
