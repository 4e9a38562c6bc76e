// Package docs_test holds the manual against the code. It reads files, and starts nothing.
package docs_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const checkout = "../.."

var (
	firstCell  = regexp.MustCompile(`(?m)^\| ([^|]*) \|`)
	quotedWord = regexp.MustCompile("`([A-Z][A-Za-z]+)`")
	reasonWord = regexp.MustCompile(`^"[A-Z][A-Za-z]+"$`)
)

func TestTroubleshootingHasARowForEachReasonAndNoOthers(t *testing.T) {
	page := read(t, filepath.Join(checkout, "docs", "troubleshooting.md"))
	listed := map[string]bool{}
	for _, cell := range firstCell.FindAllStringSubmatch(page, -1) {
		for _, word := range quotedWord.FindAllStringSubmatch(cell[1], -1) {
			listed[word[1]] = true
		}
	}

	code := readCode(t)
	for reason, place := range code.reasons {
		if !listed[reason] {
			t.Errorf("%s: docs/troubleshooting.md has no row for the reason %s", place, reason)
		}
	}
	for reason := range listed {
		// A condition can have its own name for a reason.
		if code.reasons[reason] == "" && code.conditions[reason] == "" {
			t.Errorf("docs/troubleshooting.md has a row for %s, which is no reason in the code", reason)
		}
	}
	for condition, place := range code.conditions {
		if !strings.Contains(page, "`"+condition+"`") {
			t.Errorf("%s: docs/troubleshooting.md does not mention the condition %s", place, condition)
		}
	}
}

func TestTheAlertRulesPageNamesEachThingThatAReleaseWaitsFor(t *testing.T) {
	page, waits := read(t, filepath.Join(checkout, "docs", "operating", "README.md")), readCode(t).waits
	if len(waits) == 0 {
		t.Fatal("the code has no WaitingReason")
	}
	for reason, place := range waits {
		if !strings.Contains(page, "`"+reason+"`") {
			t.Errorf("%s: docs/operating/README.md does not mention %s", place, reason)
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// source knows where each reason and condition is spelled out. A reason is a word that is given to a
// constant, a field, a variable or a parameter of that name.
type source struct {
	positions           *token.FileSet
	reasonParameters    map[parameter]bool
	reasons, conditions map[string]string
	// waits are the values of a metric's label, which status does not show.
	waits map[string]string
}

type parameter struct {
	function string
	index    int
}

func readCode(t *testing.T) *source {
	t.Helper()
	s := &source{
		positions: token.NewFileSet(), reasons: map[string]string{}, conditions: map[string]string{}, waits: map[string]string{},
		reasonParameters: map[parameter]bool{{"Event", 2}: true, {"Eventf", 2}: true}, // client-go's recorder
	}
	var files []*ast.File
	for _, folder := range []string{"api", "internal"} {
		err := filepath.WalkDir(filepath.Join(checkout, folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(s.positions, path, nil, parser.SkipObjectResolution)
			files = append(files, file)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, visit := range []func(ast.Node){s.noteFunction, s.noteWords} {
		for _, file := range files {
			for node := range ast.Preorder(file) {
				visit(node)
			}
		}
	}
	return s
}

func (s *source) noteFunction(node ast.Node) {
	var name string
	var signature *ast.FuncType
	switch node := node.(type) {
	case *ast.FuncDecl:
		name, signature = node.Name.Name, node.Type
	case *ast.AssignStmt:
		if function, is := node.Rhs[0].(*ast.FuncLit); is {
			name, signature = nameOf(node.Lhs[0]), function.Type
		}
	}
	if signature == nil {
		return
	}
	index := 0
	for _, field := range signature.Params.List {
		for _, each := range field.Names {
			if each.Name == "reason" {
				s.reasonParameters[parameter{name, index}] = true
			}
			index++
		}
	}
}

func (s *source) noteWords(node ast.Node) {
	isReason := func(name ast.Expr) bool { return strings.HasPrefix(strings.ToLower(nameOf(name)), "reason") }
	switch node := node.(type) {
	case *ast.ValueSpec:
		for i, value := range node.Values {
			switch kind := nameOf(node.Type); {
			case kind == "ConditionType":
				s.note(s.conditions, value)
			case kind == "WaitingReason":
				s.note(s.waits, value)
			case isReason(node.Names[i]) || strings.HasSuffix(kind, "Reason"):
				s.note(s.reasons, value)
			}
		}
	case *ast.AssignStmt:
		for i, value := range node.Rhs {
			if isReason(node.Lhs[i]) {
				s.note(s.reasons, value)
			}
		}
	case *ast.KeyValueExpr:
		if isReason(node.Key) {
			s.note(s.reasons, node.Value)
		}
	case *ast.CallExpr:
		for i, value := range node.Args {
			if s.reasonParameters[parameter{nameOf(node.Fun), i}] {
				s.note(s.reasons, value)
			}
		}
	}
}

func (s *source) note(words map[string]string, value ast.Expr) {
	if literal, is := value.(*ast.BasicLit); is && reasonWord.MatchString(literal.Value) {
		words[strings.Trim(literal.Value, `"`)] = s.positions.Position(literal.Pos()).String()
	}
}

// nameOf is the last name in x or x.y, and empty for anything else.
func nameOf(expression ast.Expr) string {
	switch expression := expression.(type) {
	case *ast.Ident:
		return expression.Name
	case *ast.SelectorExpr:
		return expression.Sel.Name
	default:
		return ""
	}
}
