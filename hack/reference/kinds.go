package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// kind is a CRD's stored version, and the page about it.
type kind struct {
	*page
	schema schema
}

// section is the table of one object's fields.
type section struct {
	page   *page
	path   string
	object schema
}

// sections are those of all kinds, so that an object is described once and linked to from everywhere else.
type sections []section

func kindPages(folder string) ([]*page, error) {
	files, err := filepath.Glob(filepath.Join(folder, "*.yaml"))
	if err != nil {
		return nil, err
	}
	var kinds []kind
	for _, file := range files {
		k, err := readKind(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		kinds = append(kinds, k)
	}
	// The first to use an object describes it. So the Canary comes first, and every spec before any status.
	order := func(k kind) string { return strings.TrimPrefix(k.title, "Canary") }
	slices.SortFunc(kinds, func(a, b kind) int { return cmp.Compare(order(a), order(b)) })
	var all sections
	for _, part := range []string{"spec", "status"} {
		for _, k := range kinds {
			all.collect(k.page, part, k.schema.Properties[part])
		}
	}
	slices.SortFunc(all, func(a, b section) int { return cmp.Compare(a.path, b.path) })

	var pages []*page
	for _, k := range kinds {
		all.write(k.page)
		pages = append(pages, k.page)
	}
	slices.SortFunc(pages, func(a, b *page) int { return cmp.Compare(a.title, b.title) })
	return pages, nil
}

func readKind(file string) (kind, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return kind{}, err
	}
	var crd apiextensions.CustomResourceDefinition
	if err := yaml.Unmarshal(text, &crd); err != nil {
		return kind{}, err
	}
	var stored apiextensions.CustomResourceDefinitionVersion
	var alsoServed []string
	for _, version := range crd.Spec.Versions {
		if version.Storage {
			stored = version
		} else if version.Served {
			alsoServed = append(alsoServed, crd.Spec.Group+"/"+version.Name)
		}
	}

	names, root := crd.Spec.Names, *stored.Schema.OpenAPIV3Schema
	p := newPage(names.Singular+".md", names.Kind, prose(root.Description))
	scope := "Each one belongs to a namespace."
	if crd.Spec.Scope == apiextensions.ClusterScoped {
		scope = "It is cluster-scoped, and so has no namespace."
	}
	if len(alsoServed) > 0 {
		scope += " The API server also takes it as " + codes(alsoServed) + "."
	}
	p.add(fmt.Sprintf("```yaml\napiVersion: %s/%s\nkind: %s\n```", crd.Spec.Group, stored.Name, names.Kind),
		scope+" In a cluster, `kubectl explain "+names.Singular+".spec` describes the same fields as this page. "+
			"A required field is required only if the object around it is there.")
	return kind{p, root}, nil
}

// collect gives a section to a part of a kind, and to the objects within it. It goes level by level, and takes
// required fields first, so that an object with several uses is named for the most prominent, such as targetRef.
func (all *sections) collect(p *page, part string, field schema) {
	next := len(*all)
	all.add(p, part, field)
	for ; next < len(*all); next++ {
		parent := (*all)[next]
		for _, name := range slices.Concat(parent.object.Required, slices.Sorted(maps.Keys(parent.object.Properties))) {
			if inner := parent.object.Properties[name]; !isSmall(inner) {
				all.add(p, parent.path+"."+name, inner)
			}
		}
	}
}

func (all *sections) add(p *page, path string, field schema) {
	object, suffix := element(field)
	if _, known := all.find(object); !known && len(object.Properties) > 0 {
		object.Description = field.Description
		*all = append(*all, section{p, path + suffix, object})
	}
}

// find goes by the fields and their descriptions, as a CRD has lost the names of the Go types.
func (all *sections) find(object schema) (section, bool) {
	for _, s := range *all {
		if reflect.DeepEqual(s.object.Properties, object.Properties) {
			return s, true
		}
	}
	return section{}, false
}

func (all *sections) write(p *page) {
	for _, s := range *all {
		if s.page != p {
			continue
		}
		heading := strings.Repeat("#", min(2+strings.Count(s.path, "."), 4)) + " " + code(s.path)
		p.add(heading, prose(s.object.Description), table(all.rows(s, "", s.object), "Field", "Type", "Description"))
	}
}

func (all *sections) rows(in section, prefix string, object schema) [][]string {
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		field := object.Properties[name]
		inner, suffix := element(field)
		label, typ, notes := code(prefix+name), typeName(field), limits(field)
		if slices.Contains(object.Required, name) {
			typ += ", **required**"
		}
		if described, has := all.find(inner); has && !isSmall(field) {
			owner, target := "", anchor(described.path)
			if described.page != in.page {
				owner, target = "the "+described.page.title+"'s ", described.page.file+target
			}
			label = link(label, target)
			if described.page != in.page || described.path != in.path+"."+name+suffix {
				notes = append(notes, fmt.Sprintf("It has the same fields as %s.", link(owner+code(described.path), target)))
			}
		}
		rows = append(rows, []string{label, typ, strings.TrimSpace(sentence(field.Description) + " " + strings.Join(notes, " "))})
		if isSmall(field) {
			rows = append(rows, all.rows(in, prefix+name+suffix+".", inner)...)
		}
	}
	return rows
}

// isSmall is true of an object such as a reference, which reads better in its parent's table than behind a link.
func isSmall(field schema) bool {
	object, _ := element(field)
	for _, property := range object.Properties {
		if inner, _ := element(property); len(inner.Properties) > 0 {
			return false
		}
	}
	return len(object.Properties) <= 2
}
