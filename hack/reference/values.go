package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func chartPages(folder string) ([]*page, error) {
	files, err := filepath.Glob(filepath.Join(folder, "*", "values.yaml"))
	if err != nil {
		return nil, err
	}
	var pages []*page
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		p, err := chartPage(filepath.Base(filepath.Dir(file)), text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		pages = append(pages, p)
	}
	return pages, nil
}

func chartPage(chart string, values []byte) (*page, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(values, &document); err != nil {
		return nil, err
	}
	p := newPage("chart-"+chart+".md", "The chart "+chart, fmt.Sprintf("These are the values of the Helm chart %s, with their defaults.", code(chart)))
	p.add(comment(&document))

	// Each group of values gets a heading to link to, after the values that stand alone.
	var alone [][]string
	var groups []string
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		rows, err := valueRows("", pair[0], pair[1])
		switch {
		case err != nil:
			return nil, err
		case isGroup(pair[1]):
			groups = append(groups, "## "+code(pair[0].Value), comment(pair...), table(rows, "Value", "Default", "Description"))
		default:
			alone = append(alone, rows...)
		}
	}
	p.add(table(alone, "Value", "Default", "Description"))
	p.add(groups...)
	return p, nil
}

func valueRows(prefix string, key, value *yaml.Node) ([][]string, error) {
	path, description := prefix+key.Value, comment(key, value)
	if !isGroup(value) {
		text, err := yaml.Marshal(onOneLine(value))
		return [][]string{{code(path), code(strings.Join(strings.Fields(string(text)), " ")), description}}, err
	}
	var rows [][]string
	if prefix != "" && description != "" {
		rows = append(rows, []string{code(path), "", description})
	}
	for pair := range slices.Chunk(value.Content, 2) {
		inner, err := valueRows(path+".", pair[0], pair[1])
		if err != nil {
			return nil, err
		}
		rows = append(rows, inner...)
	}
	return rows, nil
}

// isGroup tells a map of further values from one that is a value itself, such as a pod's annotations or resources.
func isGroup(value *yaml.Node) bool {
	if value.Kind != yaml.MappingNode || value.Style == yaml.FlowStyle {
		return false
	}
	for pair := range slices.Chunk(value.Content, 2) {
		if name := pair[0].Value; strings.ContainsAny(name, "./") || name == "requests" {
			return false
		}
	}
	return true
}

func onOneLine(node *yaml.Node) *yaml.Node {
	bare := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value}
	for _, child := range node.Content {
		bare.Style, bare.Content = yaml.FlowStyle, append(bare.Content, onOneLine(child))
	}
	return bare
}

func comment(nodes ...*yaml.Node) string {
	var words []string
	for _, node := range nodes {
		for line := range strings.Lines(node.HeadComment + "\n" + node.LineComment) {
			words = append(words, strings.TrimPrefix(line, "#"))
		}
	}
	return prose(strings.Join(words, " "))
}
