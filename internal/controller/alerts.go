package controller

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/notify"
	"serin.dev/serin/internal/release"
)

// reasonAlertLost is the reason of the event that reports an alert as undelivered.
const reasonAlertLost = "AlertNotDelivered"

// relay passes an event on to the event hooks, and as an alert to the people who want to know.
func (p *pass) relay(ctx context.Context, eventType string, notice release.Notice) {
	// An alert that waits must not keep the whole Canary in memory.
	logger, events, stored := log.FromContext(ctx), p.events.Of(p.name), &corev1.ObjectReference{
		APIVersion: p.stored.GetAPIVersion(), Kind: p.stored.GetKind(), Namespace: p.name.Namespace, Name: p.name.Name, UID: p.stored.GetUID(),
	}
	revision := revisionOf(notice, &p.canary.Status)

	event := notify.Event{Type: eventType, Reason: notice.Reason, Message: flagger.Clip(notice.Message), Revision: revision.ID, Time: p.now}
	event.Images, event.Ended = revision.Images, notice.Ended
	p.notifier.Event(p.canary, event, func(err error) { logger.Error(err, "Event not delivered") })

	if severity, alerts := severityOf(notice); alerts {
		alert := notify.Alert{Severity: severity, Text: notice.Message, Fields: p.alertFields(notice, revision)}
		p.notifier.Alert(p.canary, alert, func(err error) {
			logger.Error(err, "Alert not delivered")
			events.Event(stored, corev1.EventTypeWarning, reasonAlertLost, flagger.Clip(err.Error()))
		})
	}
}

// severityOf leaves out the steps and the failed checks on the way, so that a rollback is one alert.
func severityOf(notice release.Notice) (severity flagger.Severity, alerts bool) {
	switch {
	case notice.Muted:
		return "", false
	case notice.Reason == string(flagger.OutcomeRolledBack), notice.Reason == release.ReasonOverdue, notice.Reason == release.ReasonWorseThanBefore,
		notice.Ended != nil && notice.Ended.Reason == release.ReasonWorseThanBefore:
		return flagger.SeverityError, true
	case notice.Reason == release.ReasonGateClosed, notice.Reason == release.ReasonApprovalNeeded, notice.Ended != nil && notice.Warning:
		return flagger.SeverityWarn, true
	default:
		return flagger.SeverityInfo, notice.Ended != nil || isBeginning(notice)
	}
}

func isBeginning(notice release.Notice) bool {
	return notice.Reason == release.ReasonInitialized || notice.Reason == release.ReasonStarted
}

// revisionOf is the revision that a notice is about.
func revisionOf(notice release.Notice, status *flagger.CanaryStatus) flagger.Revision {
	switch {
	case notice.Ended != nil:
		return notice.Ended.Revision
	case status.Pending != nil:
		return *status.Pending
	case status.Release != nil:
		return status.Release.Candidate
	case status.Stable != nil:
		return *status.Stable
	default:
		return flagger.Revision{}
	}
}

func (p *pass) alertFields(notice release.Notice, revision flagger.Revision) []notify.Field {
	spec, stable := &p.canary.Spec, p.canary.Status.Stable
	fields := []notify.Field{{Name: "Target", Value: fmt.Sprintf("%s/%s.%s", spec.TargetRef.Kind, spec.TargetRef.Name, p.name.Namespace)}}
	add := func(name, value string) { fields = append(fields, notify.Field{Name: name, Value: value}) }

	if stable == nil || stable.ID != revision.ID {
		add("Candidate", version(revision))
	}
	if stable != nil {
		add("Stable", version(*stable))
	}
	if notice.Ended != nil {
		add("Reason", notice.Ended.Reason)
		if report := p.canary.Status.Failure; report != nil && report.Release == notice.Ended.Number {
			for _, fact := range release.Explain(p.canary) {
				add(fact.Name, fact.Text)
			}
		}
	}
	if isBeginning(notice) {
		add("Failed checks threshold", strconv.Itoa(int(max(spec.Analysis.Threshold, 1))))
		add("Progress deadline", fmt.Sprintf("%.0fs", spec.ProgressDeadline().Seconds()))
		add("Traffic routing", planInBrief(spec, p.options.Release))
	}
	return fields
}

// version has the whole names of the images, which sentences shorten.
func version(r flagger.Revision) string {
	if len(r.Images) == 0 {
		return r.ID
	}
	return r.ID + " (" + strings.Join(r.Images, ", ") + ")"
}

// planInBrief sums up a plan, as in "canary: 20%, 40%, 60%".
func planInBrief(spec *flagger.CanarySpec, settings release.Settings) string {
	if spec.SkipAnalysis {
		return "none, as the analysis is skipped"
	}
	plan := release.Compile(spec, settings)
	var shares []string
	for _, step := range plan.Steps {
		switch traffic := step.Traffic; {
		case traffic.Mirror > 0:
			shares = append(shares, fmt.Sprintf("%d%% mirrored", traffic.Mirror))
		case len(traffic.Match) > 0:
			shares = append(shares, fmt.Sprintf("%d%% of matching requests", traffic.Weight))
		default:
			shares = append(shares, fmt.Sprintf("%d%%", traffic.Weight))
		}
	}
	return string(plan.Strategy) + ": " + strings.Join(slices.Compact(shares), ", ")
}
