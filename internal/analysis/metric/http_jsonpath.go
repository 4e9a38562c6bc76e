package metric

import (
	"strings"

	"k8s.io/client-go/util/jsonpath"
)

const longestJSONPath = 512

// jsonPath is an expression in kubectl's dialect, without the braces.
type jsonPath struct{ *jsonpath.JSONPath }

func parseJSONPath(expression string) (jsonPath, error) {
	if len(expression) > longestJSONPath {
		return jsonPath{}, Errorf(ReasonInvalidQuery, "the JSONPath is longer than %d characters", longestJSONPath)
	}
	braced := "{" + expression + "}"
	path := jsonpath.New("query").AllowMissingKeys(true)
	tree, err := jsonpath.Parse("query", braced)
	if err != nil || path.Parse(braced) != nil || !strings.HasPrefix(expression, "$") {
		return jsonPath{}, Errorf(ReasonInvalidQuery, `the JSONPath cannot be read; write one such as $.errors or $.apps[?(@.name=="web")].errors`)
	}
	if len(tree.Root.Nodes) != 1 || !onlyDescends(tree.Root, false) {
		return jsonPath{}, Errorf(ReasonInvalidQuery, "the JSONPath may have only keys, indexes, * and filters; spell out the way to the number")
	}
	return jsonPath{path}, nil
}

// onlyDescends refuses a constant, which would be a number whatever the reply. It also refuses
// unions and "..", whose results can multiply with each step until they fill the memory.
func onlyDescends(node jsonpath.Node, inFilter bool) bool {
	switch node := node.(type) {
	case *jsonpath.ListNode:
		for _, step := range node.Nodes {
			if !onlyDescends(step, inFilter) {
				return false
			}
		}
		return true
	case *jsonpath.FilterNode:
		return onlyDescends(node.Left, true) && onlyDescends(node.Right, true)
	case *jsonpath.FieldNode, *jsonpath.ArrayNode, *jsonpath.WildcardNode:
		return true
	case *jsonpath.TextNode, *jsonpath.IntNode, *jsonpath.FloatNode, *jsonpath.BoolNode:
		return inFilter
	default:
		return false
	}
}

// read drops the library's errors, which quote the document.
func (p jsonPath) read(document any) (Reading, error) {
	if document == nil {
		return number{}.finite()
	}
	results, err := p.FindResults(document)
	if err != nil || len(results[0]) == 0 {
		return Reading{}, Errorf(ReasonNoSeries, "the reply has nothing at the JSONPath")
	}
	found, err := only(results[0], "choose one in the JSONPath, with an index or a filter")
	if err != nil {
		return Reading{}, err
	}
	switch value := found.Interface().(type) {
	case nil:
		return number{}.finite()
	case int64:
		return Reading{Value: float64(value)}, nil
	case float64:
		return Reading{Value: value}, nil
	case string:
		if parsed, err := parseNumber(value); err == nil || value == "" {
			return parsed.finite()
		}
	}
	return Reading{}, Errorf(ReasonWrongResultType, "the JSONPath leads to something that is not a number")
}
