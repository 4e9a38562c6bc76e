package caches

import (
	"bytes"
	"compress/flate"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
	"unique"

	"github.com/tinylib/msgp/msgp"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// packedField holds the rest of a packed object. No object from a server has a field of this name.
const packedField = "\x00packed"

// pageSize bounds how many objects are in memory unpacked while a cache fills.
const pageSize = 250

var (
	inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}
	scratches = sync.Pool{New: func() any { return new(bytes.Buffer) }}
)

// All watches share one deflater, as each takes more than a megabyte.
var (
	deflater  = sync.OnceValue(func() *flate.Writer { w, _ := flate.NewWriter(nil, flate.BestSpeed); return w }) // the level is valid
	deflating sync.Mutex
)

// Pack replaces an object's content with its identity and its deflated MessagePack. Nested maps take
// five times the memory (see BenchmarkCache), and most cached objects are seldom read.
func Pack(object *unstructured.Unstructured) error {
	if _, packed := object.Object[packedField]; packed {
		return nil
	}
	encoded, err := msgp.AppendMapStrIntf(nil, object.Object)
	if err != nil {
		return err
	}
	deflated, err := deflate(encoded)
	if err != nil {
		return err
	}
	shared := func(text string) string { return unique.Make(text).Value() }
	object.Object = map[string]any{
		"apiVersion": shared(object.GetAPIVersion()), "kind": shared(object.GetKind()), packedField: deflated,
		"metadata": map[string]any{
			"namespace": shared(object.GetNamespace()), "name": object.GetName(),
			"uid": string(object.GetUID()), "resourceVersion": object.GetResourceVersion(),
		},
	}
	return nil
}

func deflate(encoded []byte) (string, error) {
	deflated := scratch()
	defer scratches.Put(deflated)
	deflating.Lock()
	defer deflating.Unlock()
	deflater().Reset(deflated)
	_, err := deflater().Write(encoded)
	err = errors.Join(err, deflater().Close())
	return deflated.String(), err
}

// Unpacked returns a full copy of a packed object. It returns any other object as it is.
func Unpacked(object client.Object) (client.Object, error) {
	content, _ := object.(*unstructured.Unstructured)
	if content == nil {
		return object, nil
	}
	deflated, packed := content.Object[packedField].(string)
	if !packed {
		return object, nil
	}
	inflater, _ := inflaters.Get().(interface {
		io.Reader
		flate.Resetter
	})
	defer inflaters.Put(inflater)
	_ = inflater.Reset(strings.NewReader(deflated), nil) // it cannot fail

	whole := &unstructured.Unstructured{}
	encoded := scratch()
	defer scratches.Put(encoded)
	_, err := encoded.ReadFrom(inflater)
	if err == nil {
		whole.Object, _, err = msgp.ReadMapStrIntfBytes(encoded.Bytes(), nil)
	}
	if err != nil {
		return nil, fmt.Errorf("unpacking %s %s: %w", content.GetKind(), content.GetName(), err)
	}
	return whole, nil
}

func scratch() *bytes.Buffer {
	buffer, _ := scratches.Get().(*bytes.Buffer)
	buffer.Reset()
	return buffer
}

// Unpacking is a client whose Get reads a cache of packed objects.
type Unpacking struct{ client.Client }

// Get fills in the whole object.
func (u Unpacking) Get(ctx context.Context, name client.ObjectKey, object client.Object, options ...client.GetOption) error {
	if err := u.Client.Get(ctx, name, object, options...); err != nil {
		return err
	}
	whole, err := Unpacked(object)
	if content, ok := whole.(*unstructured.Unstructured); ok {
		into, _ := object.(*unstructured.Unstructured)
		into.Object = content.Object
	}
	return err
}

// PagingInformers makes informers that shrink each page of a list before they ask for the next.
// Otherwise an informer that cannot stream its list would first hold all of it unpacked.
func PagingInformers(shrink cache.TransformFunc) func(cache.ListerWatcher, runtime.Object, time.Duration, cache.Indexers) cache.SharedIndexInformer {
	return func(source cache.ListerWatcher, example runtime.Object, resync time.Duration, indexers cache.Indexers) cache.SharedIndexInformer {
		server := cache.ToListerWatcherWithContext(source)
		list := func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// With a version to start from, the server may ignore the limit. The latest is never too old.
			options.ResourceVersion, options.ResourceVersionMatch, options.Limit = "", "", pageSize
			page, err := server.ListWithContext(ctx, options)
			if err != nil {
				return nil, err
			}
			return page, meta.EachListItem(page, func(item runtime.Object) error {
				_, err := shrink(item)
				return err
			})
		}
		return cache.NewSharedIndexInformer(&cache.ListWatch{ListWithContextFunc: list, WatchFuncWithContext: server.WatchWithContext}, example, resync, indexers)
	}
}
