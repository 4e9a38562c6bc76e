package controller

import (
	"cmp"
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/controller/apply"
	"serin.dev/serin/internal/controller/observe"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/workload"
)

// execution is one pass through a list of writes.
type execution struct {
	*pass
	// latest are the server's answers to earlier writes, whose versions the next ones must name.
	latest map[types.UID]client.Object
	// created are the UIDs of new objects, by their references without one.
	created map[metav1.OwnerReference]types.UID
	publish func()
}

// execute makes each write whose prerequisites have succeeded.
func (p *pass) execute(ctx context.Context, writes []desired.Write, publish func()) (result outcome) {
	e := execution{pass: p, latest: map[types.UID]client.Object{}, created: map[metav1.OwnerReference]types.UID{}, publish: publish}
	if p.stored != nil {
		e.latest[p.stored.GetUID()] = p.stored
	}
	made := p.made.take(p.name)
	done := make([]bool, len(writes))
	for i, write := range writes {
		if slices.ContainsFunc(write.After, func(earlier int) bool { return !done[earlier] }) {
			continue
		}
		if made.repeats(write) {
			result.err = errors.Join(result.err, apply.ErrStale)
			continue
		}
		if repair := write.Repair; repair != nil {
			allowed := p.repairs.allow(p.name, repair.CanWait)
			if repair.Rival != "" && (!repair.Occasional || !allowed) {
				result.rivals = append(result.rivals, repair.Rival)
			}
			if !allowed {
				p.wakeIn(repairEvery)
				continue
			}
		}
		err := e.perform(ctx, write)
		if done[i] = err == nil; done[i] {
			p.made.add(p.name, write)
			if write.Notice != nil {
				p.tell(ctx, *write.Notice)
			}
		}
		result.err = errors.Join(result.err, err)
	}
	return result
}

func (e execution) perform(ctx context.Context, write desired.Write) error {
	wanted, _ := write.Wanted.(*unstructured.Unstructured)
	stored, _ := e.current(write.Stored).(*unstructured.Unstructured)
	switch write.Verb {
	case desired.Apply:
		if len(write.Claims) > 0 {
			if err := e.writer.Claim(ctx, stored.DeepCopy(), write.Claims); err != nil {
				return err
			}
		}
		return e.writer.Apply(ctx, wanted, e.coOwners(write)...)
	case desired.Create:
		return e.create(ctx, write)
	case desired.Copy:
		return e.copy(ctx, wanted.DeepCopy(), write)
	case desired.Replace:
		wanted.SetResourceVersion(stored.GetResourceVersion())
		return e.writer.Replace(ctx, wanted)
	case desired.Patch:
		patched, err := e.writer.Patch(ctx, write.Stored, write.Wanted, e.current(write.Stored).GetResourceVersion())
		if err == nil {
			if patched.GetUID() == e.stored.GetUID() {
				e.replaced.add(e.name, e.current(write.Stored).GetResourceVersion())
			}
			e.latest[write.Stored.GetUID()] = patched
		}
		return err
	case desired.Edit:
		return e.writer.EditForOwners(ctx, stored, wanted)
	case desired.PatchField:
		asRead, _ := write.Stored.(*unstructured.Unstructured)
		return e.writer.PatchField(ctx, asRead, wanted, write.Field)
	case desired.SetStatus:
		command, _ := write.Wanted.(*serin.CanaryCommand)
		return e.writer.ReplaceStatus(ctx, stored.DeepCopy(), &command.Status)
	case desired.GiveUpFields:
		answer := stored.DeepCopy()
		e.latest[stored.GetUID()] = answer
		return e.writer.GiveUpFields(ctx, answer)
	case desired.Delete:
		return e.writer.Delete(ctx, write.Stored)
	case desired.Publish:
		e.publish()
		return nil
	case desired.Wait:
		return apply.ErrStale
	default:
		return write.Err
	}
}

func (e execution) current(stored client.Object) client.Object {
	if stored != nil && e.latest[stored.GetUID()] != nil {
		return e.latest[stored.GetUID()]
	}
	return stored
}

func (e execution) create(ctx context.Context, write desired.Write) error {
	uid, err := e.writer.Create(ctx, write.Wanted, e.coOwners(write)...)
	if err == nil {
		version, kind := write.Wanted.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
		e.created[metav1.OwnerReference{APIVersion: version, Kind: kind, Name: write.Wanted.GetName()}] = uid
	}
	return err
}

func (e execution) coOwners(write desired.Write) []metav1.OwnerReference {
	if write.CoOwner == nil {
		return nil
	}
	owner := *write.CoOwner
	if owner.UID = cmp.Or(owner.UID, e.created[owner]); owner.UID == "" {
		return nil
	}
	return []metav1.OwnerReference{owner}
}

func (e execution) copy(ctx context.Context, duplicate *unstructured.Unstructured, write desired.Write) error {
	source, err := observe.FetchConfig(ctx, e.live, e.name.Namespace, write.Source.ConfigRef)
	if err != nil {
		return err
	}
	if !workload.FingerprintOf(source).Matches(write.Source.Checksum) {
		return apply.ErrStale
	}
	workload.CopyData(duplicate, source)
	if _, err := e.writer.Create(ctx, duplicate, e.coOwners(write)...); !errors.Is(err, apply.ErrStale) {
		return err
	}
	return nil // it exists, and its name stands for its content
}
