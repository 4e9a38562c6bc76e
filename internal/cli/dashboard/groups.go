package dashboard

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/dashboard/page"
	"serin.dev/serin/internal/cli/kube"
	"serin.dev/serin/internal/cli/view"
)

const (
	// Groups are few and have no status, so they are listed and not watched.
	listGroupsEvery = 3 * time.Second
	// retryGroupsAfter keeps a refusal from filling the audit log.
	retryGroupsAfter = time.Minute
)

// followGroups keeps d.groups current until ctx ends. A missing right or CRD is no outage.
func (d *Dashboard) followGroups(ctx context.Context, client kube.Client) {
	for {
		pause := listGroupsEvery
		switch groups, err := listGroups(ctx, client); {
		case err == nil:
			d.groups.Store(groups)
		case apierrors.IsForbidden(err), apierrors.IsNotFound(err):
			d.groups.Store(nil)
			pause = retryGroupsAfter
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

func listGroups(ctx context.Context, client kube.Client) (*serin.CanaryGroupList, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	list, err := client.Groups().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var groups serin.CanaryGroupList
	return &groups, runtime.DefaultUnstructuredConverter.FromUnstructured(list.UnstructuredContent(), &groups)
}

// rosters are the groups in the namespaces that a viewer sees, by their keys. Where the viewer or the
// dashboard cannot read CanaryGroups, the members' own statuses stand in.
func (d *Dashboard) rosters(ctx context.Context, seen sets.Set[string]) ([]page.Roster, error) {
	grouped, declared := d.catalog.grouped(), d.groups.Load()
	byKey, readable := map[string]page.Roster{}, sets.New[string]()
	if declared != nil {
		for _, group := range declared.Items {
			readable.Insert(group.Namespace)
		}
		for _, canary := range grouped {
			readable.Insert(canary.Namespace)
		}
		var err error
		if readable, err = d.where(ctx, seeGroups, readable.Intersection(seen).UnsortedList()...); err != nil {
			return nil, err
		}
		for i, group := range declared.Items {
			if readable.Has(group.Namespace) {
				roster := d.rosterOf(&declared.Items[i])
				byKey[roster.Key()] = roster
			}
		}
	}
	for _, canary := range grouped {
		if readable.Has(canary.Namespace) || !seen.Has(canary.Namespace) {
			continue
		}
		roster := page.Roster{Group: view.Group{Namespace: canary.Namespace, Name: page.GroupOf(&canary.Status)}, Inferred: true}
		roster.Members = byKey[roster.Key()].Members
		roster.Members = append(roster.Members, view.Member{Member: serin.Member{Name: canary.Name}, Canary: canary})
		byKey[roster.Key()] = roster
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b page.Roster) int { return cmp.Compare(a.Key(), b.Key()) }), nil
}

func (d *Dashboard) rosterOf(group *serin.CanaryGroup) page.Roster {
	roster := page.Roster{Group: view.Group{Namespace: group.Namespace, Name: group.Name, Problem: group.Spec.Validate().Explain()}}
	for _, named := range group.Spec.Members {
		e, _ := d.catalog.get(group.Namespace + "/" + named.Name)
		member := view.Member{Member: named, Canary: e.canary}
		if e.canary == nil {
			member.Problem = cmp.Or(e.row.Sentence, "There is no such Canary. Create it, or correct the group's spec.members.")
		}
		roster.Members = append(roster.Members, member)
	}
	return roster
}
