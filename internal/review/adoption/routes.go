package adoption

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/fields"
	"serin.dev/serin/internal/router/manifest"
	"serin.dev/serin/internal/router/services"
)

// droppedRules finds the user's routes that say something which the Canary's route would not.
// Providers spell routes alike, so one comparison serves them all, and what it does not know counts as lost.
func droppedRules(app App) []Loss {
	var findings []Loss
	for _, route := range app.Routes {
		if route.Stored == nil || route.Stored.GetName() != app.Canary.Spec.ServiceName() || writtenForCanary(route.Stored, app.Canary) {
			continue
		}
		if field := (comparison{app.Canary}).lost("spec", specOf(route.Stored), specOf(route.Wanted)); field != "" {
			findings = append(findings, Loss{
				Kind: route.Stored.GetKind(), Name: route.Stored.GetName(),
				Harm:   "would be replaced, which drops or changes its " + field,
				WayOut: "describe that in spec.service, or move it to a route of another name",
			})
		}
	}
	return findings
}

// writtenForCanary reports whether a route is Serin's or Flagger's work. One that was handed back
// is the user's again if it has the user's old spec, or an edit.
func writtenForCanary(route *unstructured.Unstructured, canary *flagger.Canary) bool {
	managers := fields.Managers(route, fields.Path{"spec"})
	switch {
	case services.MadeByCanary(route), !fields.FirstContact(route):
		return true
	case fields.Applied(route):
		return route.GetAnnotations()[fields.OriginalAnnotation] == "" && slices.Equal(managers, []string{fields.Manager})
	default:
		// Flagger too puts the user's spec back when its Canary is deleted.
		return slices.Contains(managers, fields.FlaggerManager) && strings.Contains(fmt.Sprint(route.Object["spec"]), canary.Spec.PrimaryServiceName())
	}
}

// specOf writes out the defaults that decide who gets a route.
func specOf(route *unstructured.Unstructured) map[string]any {
	spec, _, _ := unstructured.NestedMap(route.Object, "spec")
	if route.GetKind() == "VirtualService" && !isUnset(spec["hosts"]) && isUnset(spec["gateways"]) {
		spec["gateways"] = []any{"mesh"}
	}
	if routes, _ := spec["routes"].([]any); route.GetKind() == "HTTPProxy" {
		for _, each := range routes {
			if each, ok := each.(map[string]any); ok && isUnset(each["conditions"]) {
				each["conditions"] = []any{map[string]any{"prefix": "/"}}
			}
		}
	}
	if kind := route.GetKind(); kind == "HTTPRoute" || kind == "GRPCRoute" {
		for _, rule := range manifest.ItemsAt(spec, "rules") {
			completeMatches(rule, kind == "HTTPRoute")
		}
	}
	return spec
}

// completeMatches adds the defaults of Gateway API's schema, which a route in a file lacks.
func completeMatches(rule map[string]any, hasPaths bool) {
	orElse := func(parent map[string]any, field string, value any) {
		if parent != nil && isUnset(parent[field]) {
			parent[field] = value
		}
	}
	if hasPaths {
		orElse(rule, "matches", []any{map[string]any{}})
	}
	for _, match := range manifest.ItemsAt(rule, "matches") {
		if hasPaths {
			orElse(match, "path", map[string]any{})
		}
		path, _ := match["path"].(map[string]any)
		orElse(path, "type", "PathPrefix")
		orElse(path, "value", "/")
		method, _ := match["method"].(map[string]any)
		for _, condition := range slices.Concat(manifest.ItemsAt(match, "headers"), manifest.ItemsAt(match, "queryParams"), []map[string]any{method}) {
			orElse(condition, "type", "Exact")
		}
	}
}

// narrowing are the fields that take requests away from a route by being there.
var narrowing = []string{"conditions", "hostnames", "match", "matches", "sectionName"}

type comparison struct{ canary *flagger.Canary }

// lost returns the path of the first thing in theirs that ours lacks. Ours may have more, such as a timeout.
func (c comparison) lost(path string, theirs, ours any) string {
	switch theirs := theirs.(type) {
	case map[string]any:
		ours, _ := ours.(map[string]any)
		return c.lostField(path, theirs, ours)
	case []any:
		ours, _ := ours.([]any)
		return c.lostItem(path, theirs, ours)
	default:
		if c.plain(theirs) != c.plain(ours) {
			return path
		}
		return ""
	}
}

func (c comparison) lostField(path string, theirs, ours map[string]any) string {
	for _, key := range slices.Sorted(maps.Keys(theirs)) {
		switch {
		case isUnset(theirs[key]), c.idle(path, key, theirs[key]):
		case ours[key] == nil:
			return path + "." + key
		default:
			if field := c.lost(path+"."+key, theirs[key], ours[key]); field != "" {
				return field
			}
		}
	}
	for _, key := range narrowing {
		if isUnset(theirs[key]) && !isUnset(ours[key]) {
			return path + "." + key
		}
	}
	return ""
}

func (c comparison) lostItem(path string, theirs, ours []any) string {
	// A match that says more selects less, so it has to be the same.
	exact := strings.HasSuffix(path, ".match") || strings.HasSuffix(path, ".matches")
	for i, item := range theirs {
		at := fmt.Sprintf("%s[%d]", path, i)
		kept := func(other any) bool {
			return c.lost(at, item, other) == "" && (!exact || c.lost(at, other, item) == "")
		}
		switch {
		case slices.ContainsFunc(ours, kept):
		case len(ours) == 1 && !exact:
			return c.lost(at, item, ours[0])
		default:
			return at
		}
	}
	return ""
}

// idle reports whether a field makes no difference to where requests go. Weights make none, since
// every destination has to be the app.
func (c comparison) idle(path, key string, value any) bool {
	switch key {
	case "weight":
		return true
	case "name":
		list := path[:max(strings.LastIndex(path, "["), 0)]
		return strings.HasSuffix(path, "]") && (list == "spec.http" || list == "spec.rules")
	case "namespace":
		return value == c.canary.Namespace
	case "port":
		port, _ := value.(map[string]any)
		return strings.HasSuffix(path, ".destination") && fmt.Sprint(port["number"]) == fmt.Sprint(c.canary.Spec.Service.Port)
	default:
		return false
	}
}

// plain gives one spelling to the names of the app, to local names, and to durations.
func (c comparison) plain(value any) string {
	text, namespace := fmt.Sprint(value), c.canary.Namespace
	if duration, err := time.ParseDuration(text); err == nil {
		return duration.String()
	}
	for _, suffix := range []string{".svc.cluster.local", ".svc", ""} {
		text = strings.TrimSuffix(text, "."+namespace+suffix)
	}
	if text = strings.TrimPrefix(text, namespace+"/"); text == c.canary.Spec.PrimaryServiceName() {
		return c.canary.Spec.ServiceName()
	}
	return text
}

func isUnset(value any) bool {
	list, isList := value.([]any)
	return value == nil || value == "" || isList && len(list) == 0
}
