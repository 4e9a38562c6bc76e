package controller

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/apply"
	"serin.dev/serin/internal/release"
)

// record writes the status if it has changed, and only over the version that was read.
func (p *pass) record(ctx context.Context, recorded *flagger.CanaryStatus) error {
	status := &p.canary.Status
	if equality.Semantic.DeepEqual(status, recorded) {
		return nil
	}
	// Until Flagger's status is taken over, its time is the evidence of what Flagger had seen.
	if !release.LeftByFlagger(status) {
		status.LastTransitionTime = &metav1.Time{Time: p.now.Truncate(time.Second)}
	}
	written := p.stored.DeepCopy()
	if err := p.writer.ReplaceStatus(ctx, written, status); err != nil {
		if errors.Is(err, apply.ErrOutdatedCRD) {
			p.events.Of(p.name).Event(p.stored, corev1.EventTypeWarning, "OutdatedCRD", err.Error())
		}
		return err
	}

	if written.GetResourceVersion() != p.stored.GetResourceVersion() {
		p.replaced.add(p.name, p.stored.GetResourceVersion())
	}
	for _, condition := range status.Conditions {
		before := recorded.Condition(condition.Type)
		if needsAttention(condition) && (before == nil || before.Message != condition.Message) {
			p.tell(ctx, release.Notice{Reason: condition.Reason, Message: condition.Message, Warning: true})
		}
	}
	p.stored = written
	return nil
}

// needsAttention is true of the conditions that have a message only when something is amiss.
func needsAttention(c flagger.Condition) bool {
	return !c.Restates() && c.Message != ""
}

// announce tells of what the recorded status has made true.
func (p *pass) announce(ctx context.Context, notices []release.Notice) {
	for _, notice := range notices {
		p.tell(ctx, notice)
		if notice.Ended != nil {
			p.metrics.ReleaseEnded(p.canary, *notice.Ended)
		}
	}
	p.metrics.Observe(p.canary)
}

func (p *pass) tell(ctx context.Context, notice release.Notice) {
	kind := corev1.EventTypeNormal
	if notice.Warning {
		kind = corev1.EventTypeWarning
	}
	p.events.Of(p.name).Event(p.stored, kind, notice.Reason, flagger.Clip(notice.Message))
	log.FromContext(ctx).Info(notice.Message, "reason", notice.Reason, "type", kind, "phase", p.canary.Status.Phase)
	p.relay(ctx, kind, notice)
}
