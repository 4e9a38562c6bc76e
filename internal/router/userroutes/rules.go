package userroutes

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"serin.dev/serin/internal/router/manifest"
)

// editor works on one route for one Canary.
type editor struct {
	dialect
	Split
	namespace string
}

func (e editor) isApp(backend node) bool    { return e.service(backend, e.namespace) == e.Service }
func (e editor) isCanary(backend node) bool { return e.service(backend, e.namespace) == e.Canary }

// sendsToAppAlone is true of the rules that can match and mirror. A mirror of any other would show the canary another
// Service's requests, and that Service's Canary would edit a copy of it, so that the two never agree.
func (e editor) sendsToAppAlone(rule node) bool {
	backends := manifest.ItemsAt(rule, e.backends)
	return len(backends) > 0 && !slices.ContainsFunc(backends, func(backend node) bool { return !e.isApp(backend) })
}

// rewrite replaces each rule by those that a function gives for it.
func (e editor) rewrite(route *unstructured.Unstructured, replace func(rule node, canMatch bool) []node) {
	spec, _ := route.Object["spec"].(node)
	for i, list := range e.lists {
		var rules []node
		for _, rule := range manifest.ItemsAt(spec, list) {
			rules = append(rules, replace(rule, i == 0)...)
		}
		if len(rules) > 0 {
			setItems(spec, list, rules)
		}
	}
}

func (e editor) weightOf(backend node, alone bool) int64 {
	weight, _ := backend["weight"].(int64)
	if _, set := backend["weight"]; !set && (alone || !e.bareWhenAlone) || alone && e.bareWhenAlone && weight == 0 {
		return 1
	}
	return weight
}

// share puts the canary right after each backend of the app. All weights are multiplied by 100, so that
// the rule's other backends keep exactly their shares.
func (e editor) share(rule node) {
	backends, percent := manifest.ItemsAt(rule, e.backends), int64(e.Traffic.Weight)
	var shared []node
	for _, backend := range backends {
		weight := e.weightOf(backend, len(backends) == 1)
		backend["weight"], shared = 100*weight, append(shared, backend)
		if e.isApp(backend) {
			canary := e.renamed(backend, e.Service, e.Canary)
			backend["weight"], canary["weight"] = (100-percent)*weight, percent*weight
			shared = append(shared, canary)
		}
	}
	setItems(rule, e.backends, shared)
}

func (e editor) unshare(rule node) {
	backends := manifest.ItemsAt(rule, e.backends)
	var merged []node
	for i, backend := range backends {
		if i > 0 && e.isCanary(backend) && e.isApp(backends[i-1]) {
			backends[i-1]["weight"] = e.weightOf(backends[i-1], false) + e.weightOf(backend, false)
		} else {
			merged = append(merged, backend)
		}
	}
	if len(merged) == len(backends) {
		return
	}
	// Weights that somebody has edited since keep their ratio as they are.
	if !slices.ContainsFunc(merged, func(backend node) bool { return e.weightOf(backend, false)%100 != 0 }) {
		for _, backend := range merged {
			backend["weight"] = e.weightOf(backend, false) / 100
		}
	}
	if e.bareWhenAlone && len(merged) == 1 && e.weightOf(merged[0], true) == 1 {
		delete(merged[0], "weight")
	}
	setItems(rule, e.backends, merged)
}

// matchesOf gives a rule without matches one that every request meets.
func (e editor) matchesOf(rule node) []node {
	if matches := manifest.ItemsAt(rule, e.matches); len(matches) > 0 {
		return matches
	}
	return []node{{}}
}

// rulesForMatches are copies of a rule that take only the matching requests. Each lists the canary first, which is how Restore knows it.
func (e editor) rulesForMatches(rule node) []node {
	var added []node
	for _, step := range e.Traffic.Match {
		var matches []node
		for _, match := range e.matchesOf(rule) {
			if both := e.narrowed(clone(match), step); both != nil {
				matches = append(matches, both)
			}
		}
		if len(matches) == 0 {
			continue
		}
		narrow := clone(rule)
		delete(narrow, "name") // it has to be unique
		setItems(narrow, e.matches, matches)
		e.share(narrow)
		backends := manifest.ItemsAt(narrow, e.backends)
		backends[0], backends[1] = backends[1], backends[0]
		setItems(narrow, e.backends, backends)
		added = append(added, narrow)
	}
	return added
}
