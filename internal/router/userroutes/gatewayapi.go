package userroutes

import (
	"cmp"
	"slices"
	"strings"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/router"
	"serin.dev/serin/internal/router/manifest"
)

// gatewayRoutes writes the CRDs' defaults out, so that the stored route equals the wanted one.
func gatewayRoutes(hasQueries bool) dialect {
	return dialect{
		lists: []string{"rules"}, backends: "backendRefs", matches: "matches", ranksRules: true,
		service: func(backend node, namespace string) string {
			if text(backend, "group") != "" || cmp.Or(text(backend, "kind"), "Service") != "Service" || cmp.Or(text(backend, "namespace"), namespace) != namespace {
				return ""
			}
			return text(backend, "name")
		},
		renamed: func(backend node, _, to string) node {
			renamed := clone(backend)
			renamed["name"] = to
			return renamed
		},
		narrowed: func(match node, step flagger.AnalysisMatch) node {
			testable := len(step.Headers) > 0 || len(step.QueryParams) > 0
			if !testable || len(step.QueryParams) > 0 && !hasQueries ||
				!addConditions(match, "headers", router.HeaderConditions(step)) || !addConditions(match, "queryParams", step.QueryParams) {
				return nil
			}
			if hasQueries && match["path"] == nil {
				match["path"] = node{"type": "PathPrefix", "value": "/"}
			}
			return match
		},
		mirror: func(rule, backend node, percent int32) {
			delete(backend, "weight")
			delete(backend, "filters")
			mirror := node{"backendRef": backend}
			if percent < 100 {
				mirror["percent"] = int64(percent)
			}
			setItems(rule, "filters", append(manifest.ItemsAt(rule, "filters"), node{"type": "RequestMirror", "requestMirror": mirror}))
		},
		unmirror: func(rule node, isCanary func(node) bool) {
			removeItems(rule, "filters", func(filter node) bool {
				mirror, _ := filter["requestMirror"].(node)
				backend, _ := mirror["backendRef"].(node)
				return isCanary(backend)
			})
		},
	}
}

// addConditions reports false if the match tests one of the names already, as it can do that only once.
func addConditions(match node, field string, conditions map[string]flagger.StringMatch) bool {
	all := manifest.ItemsAt(match, field)
	for _, name := range router.SortedNames(conditions) {
		if slices.ContainsFunc(all, func(theirs node) bool { return strings.EqualFold(text(theirs, "name"), name) }) {
			return false
		}
		condition := node{"name": name, "type": "Exact", "value": conditions[name].Exact}
		if conditions[name].Exact == "" {
			condition["type"], condition["value"] = "RegularExpression", router.AsRegex(conditions[name])
		}
		all = append(all, condition)
	}
	setItems(match, field, all)
	return true
}

func removeItems(parent node, field string, unwanted func(node) bool) {
	if items := manifest.ItemsAt(parent, field); slices.ContainsFunc(items, unwanted) {
		setItems(parent, field, slices.DeleteFunc(items, unwanted))
	}
}
