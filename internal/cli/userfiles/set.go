package userfiles

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	// StandardInput is the path that means standard input.
	StandardInput = "-"
	// MaxSetBytes is how much all the files of a Set may hold together.
	MaxSetBytes = 64 << 20
)

var errSetTooLarge = fmt.Errorf("the files hold more than %d MiB together; name fewer at a time", MaxSetBytes>>20)

// ourAPIs does not match Serin's labels, such as serin.dev/service.
var ourAPIs = regexp.MustCompile(`flagger\.app/|serin\.dev/v\d`)

// clusterScoped are the kinds that are looked up without a namespace, even if Kustomize has given them one.
var clusterScoped = []string{"Namespace", "CanaryPolicy"}

// Set is the files of one command line.
type Set struct {
	// Objects are those of all files, in order.
	Objects []*Object
	// Errors has one for each file that cannot be read. Skipped has those that do not matter, as the
	// file was only found in a directory and does not mention flagger.app or a kind of serin.dev, like most of a chart's templates.
	Errors, Skipped []*Error

	namespace string
	seen      map[string]bool
	size      int
	index     map[identity][]*Object
	names     map[identity][]string
}

type identity struct{ kind, namespace, name string }

// ReadAll reads files, the YAML and JSON files under directories, and standard input, each once.
// Objects that name no namespace count as being in the given one.
func ReadAll(paths []string, stdin io.Reader, namespace string) (*Set, error) {
	s := &Set{namespace: namespace, seen: map[string]bool{}, index: map[identity][]*Object{}, names: map[identity][]string{}}
	for _, path := range paths {
		if info, err := os.Stat(path); path != StandardInput && err == nil && info.IsDir() {
			s.addDirectory(path, stdin)
		} else {
			s.add(path, stdin, true)
		}
		if s.size > MaxSetBytes {
			return nil, errSetTooLarge
		}
	}
	return s, nil
}

func (s *Set) addDirectory(root string, stdin io.Reader) {
	// With a trailing separator, WalkDir follows a root that is a symbolic link. It follows no other.
	root += string(filepath.Separator)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error { // errors are collected
		switch {
		case s.size > MaxSetBytes:
			return fs.SkipAll
		case err != nil:
			s.Errors = append(s.Errors, errorIn(path, err))
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case IsManifestName(path):
			// Opening a pipe would wait for ever.
			if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
				s.add(path, stdin, false)
			}
		}
		return nil
	})
}

// IsManifestName reports whether a path ends as those of YAML and JSON files do.
func IsManifestName(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

func (s *Set) add(path string, stdin io.Reader, named bool) {
	absolute, _ := filepath.Abs(path)
	if absolute = cmp.Or(absolute, path); s.seen[absolute] {
		return
	}
	s.seen[absolute] = true

	name, content, err := load(path, stdin)
	if err != nil {
		s.Errors = append(s.Errors, errorIn(name, err))
		return
	}
	file, err := Parse(name, content)
	switch {
	case err == nil:
		s.Objects, s.size = append(s.Objects, file.Objects...), s.size+len(content)+file.aliased
		for _, object := range file.Objects {
			s.addToIndex(object)
		}
	case named || len(content) > MaxFileBytes || ourAPIs.Match(bytes.ReplaceAll(content, []byte{0}, nil)):
		s.Errors = append(s.Errors, errorIn(name, err))
	default:
		s.Skipped = append(s.Skipped, errorIn(name, err))
	}
}

func (s *Set) addToIndex(object *Object) {
	scope := identity{kind: object.Kind, namespace: s.Namespace(object)}
	id := identity{scope.kind, scope.namespace, object.Name()}
	if s.index[id] == nil {
		s.names[scope] = append(s.names[scope], id.name)
	}
	s.index[id] = append(s.index[id], object)
}

// ReadPath reads one file, or standard input.
func ReadPath(path string, stdin io.Reader) (*File, error) {
	name, content, err := load(path, stdin)
	if err != nil {
		return nil, errorIn(name, err)
	}
	return Parse(name, content)
}

// load reads one byte past the limit at most, which is enough for Parse to refuse the file.
func load(path string, from io.Reader) (name string, content []byte, err error) {
	if name = "<stdin>"; path != StandardInput {
		file, err := os.Open(path)
		if err != nil {
			return path, nil, err
		}
		defer func() { _ = file.Close() }() // it was only read
		name, from = path, file
	}
	content, err = io.ReadAll(io.LimitReader(from, MaxFileBytes+1))
	return name, content, err
}

func errorIn(path string, err error) *Error {
	if fileErr, ok := errors.AsType[*Error](err); ok {
		return fileErr
	}
	if ofPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = ofPath.Err
	}
	return &Error{File: path, Problem: err.Error()}
}

// Namespace is the one that an object would be applied to.
func (s *Set) Namespace(o *Object) string {
	if slices.Contains(clusterScoped, o.Kind) {
		return ""
	}
	return cmp.Or(o.Text("metadata.namespace"), s.namespace)
}

// Find returns an object that another refers to, or nil. A repository has several of one name,
// one for each environment, so the nearest to the referrer in the tree of files counts.
func (s *Set) Find(referrer *Object, kind, namespace, name string) *Object {
	var nearest *Object
	shared := -1
	for _, candidate := range s.index[identity{kind, namespace, name}] {
		// Among equals the last counts, as it would when applied.
		if steps := sharedSteps(referrer.FileName(), candidate.FileName()); steps >= shared {
			nearest, shared = candidate, steps
		}
	}
	return nearest
}

// Names lists the objects of a kind in a namespace, each once, in the order of the files.
func (s *Set) Names(kind, namespace string) []string {
	return s.names[identity{kind: kind, namespace: namespace}]
}

// Beside returns the objects of some kinds in another's namespace, each once. It leaves out those that cannot be read.
func (s *Set) Beside(other *Object, kinds ...schema.GroupVersionKind) (objects []*unstructured.Unstructured) {
	for _, kind := range kinds {
		objects = append(objects, s.in(s.Namespace(other), other, kind)...)
	}
	return objects
}

// Anywhere is Beside for all namespaces.
func (s *Set) Anywhere(other *Object, kinds ...schema.GroupVersionKind) (objects []*unstructured.Unstructured) {
	scopes := slices.SortedFunc(maps.Keys(s.names), func(a, b identity) int { return strings.Compare(a.namespace, b.namespace) })
	for _, kind := range kinds {
		for _, scope := range scopes {
			if scope.kind == kind.Kind {
				objects = append(objects, s.in(scope.namespace, other, kind)...)
			}
		}
	}
	return objects
}

func (s *Set) in(namespace string, referrer *Object, kind schema.GroupVersionKind) (objects []*unstructured.Unstructured) {
	for _, name := range s.Names(kind.Kind, namespace) {
		object, err := s.Find(referrer, kind.Kind, namespace, name).Unstructured(namespace)
		if err == nil && object.GroupVersionKind().Group == kind.Group {
			objects = append(objects, object)
		}
	}
	return objects
}

func sharedSteps(a, b string) int {
	steps := func(path string) []string { return strings.Split(filepath.ToSlash(filepath.Clean(path)), "/") }
	left, right := steps(a), steps(b)
	shared := 0
	for shared < min(len(left), len(right)) && left[shared] == right[shared] {
		shared++
	}
	return shared
}
