package userroutes

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/router/manifest"
)

// Obstacle says why routes that have none of the canary's traffic cannot carry a split that matches or mirrors, or is empty.
func Obstacle(routes []*unstructured.Unstructured, split Split) string {
	carried := false
	for _, route := range routes {
		e := editor{dialects[route.GetKind()], split, route.GetNamespace()}
		if rule, found := e.outrankedRule(route); found {
			return fmt.Sprintf("a match in spec.analysis would take requests from spec.rules[%d] of %s %s, as the gateway prefers the rule that tests more headers, "+
				"and then the earlier one; put that rule first and test no more headers than it does, or use weights alone", rule, route.GetKind(), route.GetName())
		}
		weighted := route.DeepCopy()
		Weigh(weighted, split)
		carried = carried || !reflect.DeepEqual(route, weighted)
	}
	switch {
	case carried:
		return ""
	case len(split.Traffic.Match) > 0:
		return fmt.Sprintf("a match in spec.analysis fits no rule of yours, so the canary would get no request; "+
			"add an HTTP rule that sends to Service %s alone and does not test the same header, or use weights alone", split.Service)
	default:
		return fmt.Sprintf("spec.analysis asks for a mirror, which needs an HTTP rule of yours that sends to Service %s alone and has no field mirror; "+
			"add such a rule, or leave the mirror out", split.Service)
	}
}

// rankedMatch is a match of Gateway API, with the position of its rule.
type rankedMatch struct {
	node
	rule int
}

// outrankedRule finds a rule that gets no copy, and whose requests an added rule would take.
func (e editor) outrankedRule(route *unstructured.Unstructured) (rule int, found bool) {
	if !e.ranksRules {
		return 0, false
	}
	var ofApp, ofOthers []rankedMatch
	for i, rule := range manifest.ItemsAt(route.Object, "spec", e.lists[0]) {
		side := &ofOthers
		if e.sendsToAppAlone(rule) {
			side = &ofApp
		}
		for _, match := range e.matchesOf(rule) {
			*side = append(*side, rankedMatch{match, i})
		}
	}
	for _, own := range ofApp {
		// Paths and methods rank above all that a step adds, so only a rule with the same ones can be passed.
		ahead := slices.DeleteFunc(slices.Clone(ofOthers), func(other rankedMatch) bool { return !other.sameTarget(own) || !other.outranks(own) })
		if len(ahead) == 0 {
			continue
		}
		for _, step := range e.Traffic.Match {
			added := rankedMatch{e.narrowed(clone(own.node), step), own.rule}
			passed := func(other rankedMatch) bool { return added.outranks(other) && !added.excludes(other) }
			if at := slices.IndexFunc(ahead, passed); added.node != nil && at >= 0 {
				return ahead[at].rule, true
			}
		}
	}
	return 0, false
}

// sameTarget fills in the CRDs' defaults, which a file may lack.
func (m rankedMatch) sameTarget(other rankedMatch) bool {
	target := func(match node) [6]string {
		return [...]string{
			cmp.Or(text(match, "path", "type"), "PathPrefix"), cmp.Or(text(match, "path", "value"), "/"), text(match, "method"),
			cmp.Or(text(match, "method", "type"), "Exact"), text(match, "method", "service"), text(match, "method", "method"),
		}
	}
	return target(m.node) == target(other.node)
}

func (m rankedMatch) outranks(other rankedMatch) bool {
	more := func(field string) int {
		return len(manifest.ItemsAt(m.node, field)) - len(manifest.ItemsAt(other.node, field))
	}
	return cmp.Or(more("headers"), more("queryParams"), other.rule-m.rule) > 0
}

// excludes reports whether two matches want different values of one header, so that no request meets both.
func (m rankedMatch) excludes(other rankedMatch) bool {
	exact := func(condition node) bool { return cmp.Or(text(condition, "type"), "Exact") == "Exact" }
	for _, own := range manifest.ItemsAt(m.node, "headers") {
		for _, theirs := range manifest.ItemsAt(other.node, "headers") {
			if exact(own) && exact(theirs) && strings.EqualFold(text(own, "name"), text(theirs, "name")) && text(own, "value") != text(theirs, "value") {
				return true
			}
		}
	}
	return false
}
