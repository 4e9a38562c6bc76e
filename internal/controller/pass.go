package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/controller/caches"
	"serin.dev/serin/internal/controller/observe"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/release"
)

// pass is one look at one Canary.
type pass struct {
	*Reconciler
	name types.NamespacedName
	now  time.Time
	// stored is the Canary as the API server has it. canary has the spec in force, and the decided status.
	stored *unstructured.Unstructured
	canary *flagger.Canary
	wakeAt time.Time
}

// Reconcile runs one pass. It keeps errors from the work queue, which would answer one by
// forgetting when the next deadline is.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	name := request.NamespacedName
	ctx = log.IntoContext(r.passShares.Of(ctx, name), log.Log.WithValues("canary", name.Name+"."+name.Namespace))
	p := &pass{Reconciler: r, name: name, now: time.Now()}

	if err := p.run(ctx); err == nil {
		r.backoff.Forget(name)
	} else {
		if failure := withoutStale(err); failure != nil {
			log.FromContext(ctx).Error(failure, "Pass failed, and will be tried again")
		}
		p.wakeIn(r.backoff.When(name))
	}

	if p.wakeAt.IsZero() {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{RequeueAfter: max(time.Until(p.wakeAt), time.Millisecond), Priority: p.priority()}, nil
}

func (p *pass) run(ctx context.Context) (err error) {
	read := p.cluster.ReaderFor(p.name)
	if p.stored, err = read.Get(ctx, observe.CanaryKind, p.name.Name); err != nil {
		return err
	}
	switch {
	case p.stored == nil:
		return p.forget(ctx, read)
	case !p.options.handles(p.stored):
		p.letGo()
		return nil
	case p.replaced.behind(p.name, p.stored.GetResourceVersion()):
		// The watch event of that write brings the next pass. The timer only keeps its priority.
		p.wakeIn(time.Second)
		return nil
	case p.yieldToFlagger(ctx):
		return nil
	}

	seen, err := p.observer.Canary(ctx, read, p.stored, p.home.deletionOf(p.name))
	if err != nil {
		return err
	}
	// Reads can wait for the cache, and no clock may start before what it times was seen.
	p.now = time.Now()
	p.noteOutcome(&seen.World.Canary.Status)

	decision := release.Decide(release.Input{
		Canary: seen.World.Canary, Observed: seen.Observed, Command: seen.Command,
		Answers: p.inquiries.Answers(p.name, p.stored.GetUID()), Settings: p.options.Release, Now: p.now,
	})
	writes := desired.Writes(seen.World, decision)
	p.canary = new(*seen.World.Canary)
	p.canary.Status = decision.Status
	if p.wake(decision.WakeAt); seen.RetryIn > 0 {
		p.wakeIn(seen.RetryIn)
	}

	// Status is written ahead of what it calls for, so nothing is ever done that a restart would not know of.
	asRead := p.stored
	if err := p.record(ctx, &seen.Recorded); err != nil {
		return err
	}
	if p.stored == asRead {
		if err := p.confirmShard(ctx, writes); err != nil {
			return err
		}
	}
	p.announce(ctx, decision.Notices)
	p.metrics.Waiting(p.canary, decision.WaitingFor)
	p.inquiries.Ask(p.lifetime, p.canary, decision.Questions)

	result := p.execute(ctx, writes, func() {
		if seen.Consul != nil {
			p.consul.Tell(p.name, seen.Consul.Wish(p.canary, decision.Want))
		}
	})
	p.keepOutcome(result)
	return errors.Join(seen.FailedReads, result.err)
}

// forget leaves nothing behind of a Canary that is gone.
func (p *pass) forget(ctx context.Context, read caches.Reader) error {
	defer p.letGo()
	commands, err := p.observer.Commands(ctx, read, p.name.Name)
	refusals := desired.Refuse(commands, fmt.Sprintf("There is no Canary %s in this namespace.", p.name.Name))
	return errors.Join(err, p.execute(ctx, refusals, nil).err)
}

// letGo drops all that is kept between passes, and writes nothing.
func (p *pass) letGo() {
	p.cluster.Forget(p.name)
	p.inquiries.Forget(p.name)
	p.consul.Forget(p.name)
	p.repairs.forget(p.name)
	p.replaced.forget(p.name)
	p.made.take(p.name)
	p.outcomes.Delete(p.name)
	p.metrics.Forget(p.name)
}

func (p *pass) wake(at time.Time) {
	if !at.IsZero() && (p.wakeAt.IsZero() || at.Before(p.wakeAt)) {
		p.wakeAt = at
	}
}

func (p *pass) wakeIn(delay time.Duration) { p.wake(time.Now().Add(delay)) }
