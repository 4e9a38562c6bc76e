package render

import (
	"encoding/base64"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/userfiles"
	"serin.dev/serin/internal/desired"
	"serin.dev/serin/internal/router"
	consulrouter "serin.dev/serin/internal/router/consul"
	"serin.dev/serin/internal/router/providers"
	"serin.dev/serin/internal/workload"
)

// hidden stands for each value of a Secret. It is not valid base64, so that nobody applies it by mistake.
const hidden = "(hidden)"

// Files are the user's, as seen from a Canary in them.
type Files struct {
	Set    *userfiles.Set
	Canary *userfiles.Object
}

// Find returns nil if there is no such object.
func (f Files) Find(kind, namespace, name string) (*unstructured.Unstructured, error) {
	found := f.Set.Find(f.Canary, kind, namespace, name)
	if found == nil {
		return nil, nil
	}
	// The renderers expect what an API server has accepted, so a value of the wrong type is caught here.
	if typed, err := scheme.Scheme.New(schema.FromAPIVersionAndKind(found.APIVersion, kind)); err == nil && kind != workload.Secret {
		if _, err := found.Decode(typed); err != nil {
			return nil, err
		}
	}
	return found.Unstructured(namespace)
}

// List returns the objects of some kinds in the Canary's namespace.
func (f Files) List(kinds ...schema.GroupVersionKind) []*unstructured.Unstructured {
	return f.Set.Beside(f.Canary, kinds...)
}

func (p *preview) find(kind, name string) (*unstructured.Unstructured, error) {
	return p.files.Find(kind, p.Canary.Namespace, name)
}

// findTarget reads the target. If the files lack it, it assumes a selector label.
func (p *preview) findTarget() error {
	ref := p.Canary.Spec.TargetRef
	object, err := p.find(ref.Kind, ref.Name)
	if err != nil {
		return err
	}
	if object == nil {
		label := workload.Label{Key: p.options.Workload.SelectorLabels[0], Value: ref.Name}
		if p.RunsPods() {
			p.sides.CanarySelector = map[string]string{label.Key: label.Value}
			p.Target, p.OfTarget = &workload.Workload{Selector: p.sides.CanarySelector}, &workload.Snapshot{Label: label}
		}
		p.note("the files have no %s %s, so the primary is left out, and its pods are taken to have the label %s=%s", ref.Kind, ref.Name, label.Key, label.Value)
		return nil
	}

	if p.Target, err = workload.Read(object); err != nil {
		return err
	}
	label, err := p.options.Workload.SelectorLabel(p.Target)
	if err != nil {
		return err
	}
	configs, err := p.findConfigs()
	p.OfTarget, p.sides.CanarySelector = p.options.Workload.SnapshotOfTarget(p.Canary.Name, p.Target, label, configs), p.Target.Selector
	p.Canary.Status.Stable = new(p.OfTarget.Revision())
	return err
}

// findConfigs returns the tracked configs that the files have.
func (p *preview) findConfigs() (configs []workload.Config, err error) {
	for _, use := range p.Target.Template.ConfigUses() {
		source, err := p.find(use.Kind, use.Name)
		switch {
		case err != nil:
			return nil, err
		case source == nil:
			p.note("the files have no %s, so its copy is left out, and the primary is shown reading the original", use)
			continue
		case use.Kind == workload.Secret:
			if err := storeSecret(source); err != nil {
				return nil, err
			}
		}
		if !workload.TrackingDisabled(source) {
			version := workload.FingerprintOf(source)
			p.sources[use.ConfigRef], p.Configs[use.ConfigRef] = source, desired.Config{Metadata: meta.AsPartialObjectMetadata(source), Version: version}
			configs = append(configs, workload.Config{ConfigRef: use.ConfigRef, Checksum: version.Checksum()})
		}
	}
	return configs, nil
}

// storeSecret does to a Secret what the API server would.
func storeSecret(secret *unstructured.Unstructured) error {
	if secret.Object["type"] == nil {
		secret.Object["type"] = string(corev1.SecretTypeOpaque)
	}
	plain, _ := secret.Object["stringData"].(map[string]any)
	for key, value := range plain {
		text, isText := value.(string)
		// The library's error would quote the data.
		if !isText || unstructured.SetNestedField(secret.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key) != nil {
			return fmt.Errorf("the Secret %s cannot store stringData.%s; put the value in quotes, and make data a mapping", secret.GetName(), key)
		}
	}
	return nil
}

func withoutSecrets(config *unstructured.Unstructured) *unstructured.Unstructured {
	if config.GetKind() != workload.Secret {
		return config
	}
	data, _ := config.Object["data"].(map[string]any)
	keys := map[string]any{}
	for key := range data {
		keys[key] = hidden
	}
	config.Object["data"] = keys
	delete(config.Object, "binaryData")
	return config
}

func (p *preview) findAutoscaler() error {
	ref := p.Canary.Spec.AutoscalerRef
	if ref == nil {
		return nil
	}
	object, err := p.find(ref.Kind, ref.Name)
	if err != nil {
		return err
	}
	if object == nil {
		p.note("the files have no %s %s, so the primary's is left out", ref.Kind, ref.Name)
		return nil
	}
	if _, hasSpec := object.Object["spec"].(map[string]any); !hasSpec {
		return fmt.Errorf("the %s %s has no spec", ref.Kind, ref.Name)
	}
	p.sides.Autoscalers.Source = new(workload.ReadAutoscaler(object, nil))
	return nil
}

// findRouteInputs finds the user's apex Service, and the object that the router works from.
func (p *preview) findRouteInputs() (err error) {
	spec := &p.Canary.Spec
	provider, known := providers.Lookup(spec.Provider)
	if !known {
		return fmt.Errorf("there is no router for %q", spec.Provider)
	}
	if p.Routers = map[string]router.Router{spec.Provider: provider}; spec.Provider == consulrouter.Name {
		p.Mesh = &router.MeshState{Joined: true, Answered: true}
	}

	found := map[desired.Key]*unstructured.Unstructured{}
	p.Lookup = func(key desired.Key) (*unstructured.Unstructured, bool) { return found[key], true }
	apex := desired.Key{Kind: workload.ServiceKind, Namespace: p.Canary.Namespace, Name: spec.ServiceName()}
	source := provider.Describe().Source
	if found[apex], err = p.find("Service", apex.Name); err != nil || source == nil {
		return err
	}
	if name, named := router.NewRoute(p.Canary, flagger.Traffic{}).Refs[source.Setting]; named {
		key := desired.Key{Kind: source.Kind, Namespace: name.Namespace, Name: name.Name}
		if found[key], err = p.files.Find(source.Kind.Kind, name.Namespace, name.Name); err == nil && found[key] == nil {
			p.note("the files have no %s %s, so what is made from it is left out", source.Kind.Kind, name.Name)
		}
	}
	return err
}
