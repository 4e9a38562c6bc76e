package controller

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/analysis"
	"serin.dev/serin/internal/analysis/webhook"
	"serin.dev/serin/internal/isolation/panics"
	"serin.dev/serin/internal/release"
	"serin.dev/serin/internal/release/compare"
)

// answer does the work of one question, off the workers.
func (r *Reconciler) answer(ctx context.Context, canary *flagger.Canary, q release.Question) release.Answer {
	ctx = readingSecretsOnce(r.questionShares.Of(ctx, client.ObjectKeyFromObject(canary)))
	switch q.Topic {
	case release.TopicChecks:
		canary = r.judge.WithSeries(ctx, canary, q.Probes)
		measurements := analysis.Measure(r.timedMeasure).InTime(ctx, canary)
		return release.Answer{Measurements: measurements, Series: canary.Status.Series, Damage: r.judge.DamageOfRound(ctx, canary, measurements, time.Now())}
	case release.TopicComparison:
		return r.look(ctx, canary, q, release.Comparisons(&canary.Spec, r.options.Release))
	case release.TopicGlance:
		return r.look(ctx, canary, q, release.Comparisons(&canary.Spec, r.options.Release)[:1])
	case release.TopicWatch:
		return r.judge.Watch(ctx, canary, release.WatchedComparisons(&canary.Spec, r.options.Release), q.Probes, time.Now())
	case release.TopicExamination:
		return release.Answer{Measurements: r.judge.Examiner(q.Probes).InTime(ctx, canary)}
	case release.TopicPods:
		return release.Answer{Pods: r.readPods(ctx, canary.Namespace, q)}
	case release.TopicJobOutput:
		return release.Answer{Output: r.readJobOutput(ctx, canary.Namespace, q.Key)}
	default:
		return release.Answer{Decider: r.callHooks(ctx, canary, q)}
	}
}

func (r *Reconciler) look(ctx context.Context, canary *flagger.Canary, q release.Question, tests []compare.Test) release.Answer {
	canary = r.judge.WithSeries(ctx, canary, q.Probes)
	readings := r.judge.Count(ctx, canary, tests, time.Now())
	return release.Answer{Readings: readings, Series: canary.Status.Series, Damage: r.judge.DamageOfLook(ctx, canary, readings, time.Now())}
}

func (r *Reconciler) timedMeasure(ctx context.Context, canary *flagger.Canary, now time.Time) []flagger.Measurement {
	measurements := r.judge.Measure(ctx, canary, now)
	r.metrics.RoundTook(client.ObjectKeyFromObject(canary), time.Since(now))
	return measurements
}

// callHooks calls the webhooks of one type in order, until one decides the question.
func (r *Reconciler) callHooks(ctx context.Context, canary *flagger.Canary, q release.Question) *release.Decider {
	kind := flagger.HookType(q.Topic)
	for _, hook := range q.Hooks {
		err := panics.AsError(ctx, "calling a hook of "+canary.Name+"."+canary.Namespace, func() error {
			return r.hooks.Call(ctx, canary, hook, webhook.About{Phase: q.Phase, Revision: q.Revision, Images: q.Images, Reason: q.Reason, Message: q.Message})
		})
		switch {
		case kind == flagger.HookRollback && err == nil:
			return &release.Decider{Hook: hook}
		case kind != flagger.HookRollback && err != nil:
			return &release.Decider{Hook: hook, Failure: flagger.Clip(err.Error())}
		}
	}
	return nil
}
