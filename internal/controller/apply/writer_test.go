package apply_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"serin.dev/serin/internal/controller/apply"
	"serin.dev/serin/internal/fields"
	"serin.dev/serin/lab"
)

var record = flag.Bool("record", false, "save the API server's objects as the test data of package fields")

const recordings = "../../fields/testdata"

// scene is the Service of wanted.yaml on a real API server.
type scene struct {
	*testing.T
	server client.Client
	writer apply.Writer
	wanted *unstructured.Unstructured
}

func (s scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s scene) stored() *unstructured.Unstructured {
	stored := s.wanted.DeepCopy()
	s.must(s.server.Get(s.Context(), client.ObjectKeyFromObject(stored), stored))
	return stored
}

func (s scene) patchAs(manager, patch string) {
	s.must(s.server.Patch(s.Context(), s.wanted.DeepCopy(), client.RawPatch(types.JSONPatchType, []byte(patch)), client.FieldOwner(manager)))
}

func (s scene) expect(state fields.State, recording string) {
	s.Helper()
	stored := s.stored()
	if got := fields.Compare(s.wanted, stored); got != state {
		s.Errorf("the state is %d, want %d, of %v", got, state, stored)
	}
	if *record && recording != "" {
		text, err := yaml.Marshal(map[string]any{"apiVersion": "v1", "kind": "Service", "metadata": stored.Object["metadata"]})
		s.must(errors.Join(err, os.WriteFile(filepath.Join(recordings, recording+".yaml"), text, 0o600)))
	}
}

const addPort = `{"op": "add", "path": "/spec/ports/-", "value": {"name": "admin", "port": 9090}}`

func TestTheWriterOnARealAPIServer(t *testing.T) {
	if testing.Short() {
		t.Skip("needs an API server")
	}
	cluster, err := lab.Start(t.Context(), lab.Options{Parts: lab.APIServer, Logf: t.Logf})
	s := scene{T: t, wanted: &unstructured.Unstructured{}}
	s.must(err)
	defer cluster.Stop()
	s.server, err = client.New(cluster.Config, client.Options{})
	s.must(err)
	s.writer = apply.NewWriter(s.server)
	text, err := os.ReadFile(filepath.Join(recordings, "wanted.yaml"))
	s.must(errors.Join(err, yaml.Unmarshal(text, s.wanted)))

	story := func(name string, tell func(scene)) {
		t.Run(name, func(t *testing.T) {
			s := scene{t, s.server, s.writer, s.wanted}
			tell(s)
			s.must(s.writer.Delete(t.Context(), s.stored()))
		})
	}
	story("an apply repairs an edit, and leaves an addition", repairsAnEdit)
	story("after a claim, an apply replaces what Flagger and others wrote", replacesAfterAClaim)
	story("a write that rests on an old read is refused", refusesAStaleWrite)
	story("without the hold, an edit still leaves the fields with Helm", leavesFieldsWithTheirOwner)
	story("and so it does while the API server cannot run the hold's policy", func(s scene) {
		s.writer = apply.NewWriter(justStarted{s.server})
		leavesFieldsWithTheirOwner(s)
	})
}

func repairsAnEdit(s scene) {
	s.must(s.writer.Apply(s.Context(), s.wanted))
	s.patchAs("helm", `[`+addPort+`]`)
	s.expect(fields.InSync, "port-added")
	s.patchAs("kubectl-edit", `[{"op": "replace", "path": "/spec/ports/0/targetPort", "value": 1}]`)
	s.expect(fields.Drifted, "port-edited")
	s.must(s.writer.Apply(s.Context(), s.wanted))
	s.expect(fields.InSync, "")
	s.patchAs("kubectl-label", `[{"op": "remove", "path": "/metadata/labels/app"}]`)
	s.expect(fields.Drifted, "label-removed")
}

func replacesAfterAClaim(s scene) {
	flaggers := s.wanted.DeepCopy()
	flaggers.SetAnnotations(map[string]string{"by": "flagger"})
	s.must(s.server.Create(s.Context(), flaggers, client.FieldOwner(fields.FlaggerManager)))
	s.patchAs("helm", `[`+addPort+`, {"op": "add", "path": "/metadata/labels/team", "value": "shop"}]`)
	s.expect(fields.Unmanaged, "flaggers")

	s.must(s.writer.Claim(s.Context(), s.stored(), []fields.Path{{"spec", "ports"}}))
	s.must(s.writer.Apply(s.Context(), s.wanted))
	s.expect(fields.InSync, "")
	stored := s.stored()
	if ports, _, _ := unstructured.NestedSlice(stored.Object, "spec", "ports"); len(ports) != 1 || stored.GetAnnotations()["by"] != "" || stored.GetLabels()["team"] != "shop" {
		s.Errorf("want one port, no annotation of Flagger's, and Helm's label, in %v", stored)
	}

	s.must(s.writer.GiveUpFields(s.Context(), stored))
	if managers := fields.Managers(s.stored(), fields.Path{"metadata"}); !slices.Equal(managers, []string{"helm"}) {
		s.Errorf("after Serin gave up its fields, the managers are %v", managers)
	}
}

func refusesAStaleWrite(s scene) {
	s.must(s.writer.Apply(s.Context(), s.wanted))
	old, changed, app := s.stored(), s.wanted.DeepCopy(), fields.Path{"spec", "selector", "app"}
	s.must(unstructured.SetNestedField(changed.Object, "other", app...))
	s.patchAs("helm", `[`+addPort+`]`)

	s.must(s.writer.PatchField(s.Context(), old, changed, app)) // only another field has changed
	if err := s.writer.PatchField(s.Context(), old, changed, app); !errors.Is(err, apply.ErrStale) {
		s.Errorf("patching a field that has changed gives %v", err)
	}
	if err := s.writer.Edit(s.Context(), old, func() { old.SetLabels(nil) }); !errors.Is(err, apply.ErrStale) {
		s.Errorf("editing an object that has changed gives %v", err)
	}
}

func leavesFieldsWithTheirOwner(s scene) {
	upgrade := func() error {
		return s.server.Apply(s.Context(), client.ApplyConfigurationFromUnstructured(s.wanted.DeepCopy()), client.FieldOwner("helm"))
	}
	s.must(upgrade())
	pinned := s.stored()
	s.must(unstructured.SetNestedField(pinned.Object, "abc", "spec", "selector", "pod-template-hash"))

	s.must(s.writer.EditForOwners(s.Context(), s.stored(), pinned))

	stored := s.stored()
	if managers := fields.Managers(stored, fields.Path{"spec", "selector"}); !slices.Equal(managers, []string{"helm"}) || !reflect.DeepEqual(stored.Object["spec"], pinned.Object["spec"]) {
		s.Errorf("the selector's managers are %v, in %v", managers, stored.Object["spec"])
	}
	s.must(upgrade())
}

// justStarted answers an edit as an API server does that has yet to load the kind's schema.
type justStarted struct{ client.Client }

func (c justStarted) Patch(ctx context.Context, object client.Object, patch client.Patch, options ...client.PatchOption) error {
	if new(client.PatchOptions).ApplyOptions(options).FieldManager == fields.EditManager {
		return apierrors.NewServiceUnavailable("Resource kind not found.")
	}
	return c.Client.Patch(ctx, object, patch, options...)
}
