package cli

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/workload"
)

// targetState is the target's pod template and configs. They are read directly, since status may be stale.
type targetState struct {
	// target is as in "Deployment web".
	target   string
	template string
	images   []string
	// askedFor is the user's revision, while Serin has given a target in place another template.
	askedFor string
	configs  []configState
}

// configState has no checksum if it is missing or untracked.
type configState struct {
	workload.ConfigUse
	checksum string
}

func (c cluster) readTarget(ctx context.Context, canary *flagger.Canary, withConfigs bool) (targetState, error) {
	target, err := c.Workload(ctx, &canary.Spec, canary.Spec.TargetRef.Name)
	if err != nil {
		return targetState{}, fmt.Errorf("cannot tell which revision to wait for: %w", err)
	}
	state := targetState{target: target.String(), template: target.Template.Digest(), askedFor: target.Object.GetAnnotations()[workload.AskedForAnnotation]}
	state.images = target.Template.Images()
	if !withConfigs || canary.Spec.InPlace() {
		return state, nil
	}
	for _, use := range target.Template.ConfigUses() {
		config := configState{ConfigUse: use}
		switch object, err := c.Resource(corev1.SchemeGroupVersion.WithKind(use.Kind)).Get(ctx, use.Name, metav1.GetOptions{}); {
		case apierrors.IsNotFound(err):
		case apierrors.IsForbidden(err):
			return state, fmt.Errorf("cannot tell which revision to wait for: %w\nAllow that, or add --ignore-config if a push never changes configuration alone", err)
		case err != nil:
			return state, err
		case !workload.TrackingDisabled(object):
			config.checksum = workload.FingerprintOf(object).Checksum()
		}
		state.configs = append(state.configs, config)
	}
	return state, nil
}

// unseen names the first object whose state is not yet in status, or is empty.
func (state targetState) unseen(seen *flagger.TargetStatus) string {
	if seen == nil || seen.Template != state.template && seen.Revision != state.askedFor {
		return state.target
	}
	for _, config := range state.configs {
		switch checksum, tracked := seen.Configs[config.Key()]; {
		case checksum == config.checksum:
		case tracked || len(seen.Configs) > 0:
			return config.String()
		case config.Optional:
			return config.String() + " (if it tracks no configuration, add --ignore-config)"
		}
		// Otherwise config tracking is off: with it on, status would list this required config.
	}
	return ""
}

// isCompletedBy reports whether a later read shows the same revision. A config that was missing may
// have come since, as when GitOps applies a Secret after the Deployment that needs it.
func (state targetState) isCompletedBy(later targetState) bool {
	return state.template == later.template && slices.EqualFunc(state.configs, later.configs, func(was, is configState) bool {
		return was == is || was.checksum == "" && !was.Optional
	})
}
