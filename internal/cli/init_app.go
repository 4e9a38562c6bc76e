package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"serin.dev/serin/internal/cli/propose"
	"serin.dev/serin/internal/cli/userfiles"
	"serin.dev/serin/internal/workload"
)

var (
	targetKinds = []schema.GroupVersionKind{workload.DeploymentKind, workload.StatefulSetKind}
	ingressKind = networkingv1.SchemeGroupVersion.WithKind("Ingress")
)

// targetName is a workload as the command line names it.
type targetName struct {
	// kinds are those that it can be of.
	kinds []schema.GroupVersionKind
	name  string
}

func parseTargetName(argument string) targetName {
	if name := withoutKind(argument, "deploy", "deployment", "deployments", "deployment.apps"); name != argument {
		return targetName{[]schema.GroupVersionKind{workload.DeploymentKind}, name}
	}
	if name := withoutKind(argument, "sts", "statefulset", "statefulsets", "statefulset.apps"); name != argument {
		return targetName{[]schema.GroupVersionKind{workload.StatefulSetKind}, name}
	}
	return targetName{targetKinds, argument}
}

func (t targetName) String() string {
	var kinds []string
	for _, kind := range t.kinds {
		kinds = append(kinds, kind.Kind)
	}
	return strings.TrimSpace(strings.Join(kinds, " or ") + " " + t.name)
}

// readApp takes web, kubectl's deployment/web or statefulset/web, or a file's name.
func (s *session) readApp(command *cobra.Command, name string, files []string, options propose.Options) (propose.App, error) {
	if len(files) == 0 && (name == userfiles.StandardInput || userfiles.IsManifestName(name)) {
		name, files = "", []string{name}
	}
	target := parseTargetName(name)
	switch {
	case len(files) > 0:
		set, err := s.readFiles(command, files)
		if err != nil {
			return propose.App{}, err
		}
		app, err := appInFiles(set, target, options)
		if app.Target.Namespace == "" {
			app.Target.Namespace = *s.kubectlFlags.Namespace
		}
		return app, err
	case target.name == "":
		return propose.App{}, errors.New("name a Deployment or a StatefulSet, or a file that has one")
	default:
		return s.appInCluster(command.Context(), target, options)
	}
}

func appInFiles(set *userfiles.Set, target targetName, options propose.Options) (app propose.App, err error) {
	if len(set.Errors) > 0 {
		return app, set.Errors[0]
	}
	source, err := chooseTarget(set, target)
	if err != nil {
		return app, err
	}
	if err := source.RefuseTemplate(); err != nil {
		return app, err
	}
	if _, err := source.Decode(&app.Target); err != nil {
		return app, err
	}
	if app.Object, err = source.Unstructured(set.Namespace(source)); err != nil {
		return app, err
	}
	if app.Services, err = decodeSiblings[corev1.Service](set, source, workload.ServiceKind); err != nil {
		return app, err
	}
	if app.Ingresses, err = decodeSiblings[networkingv1.Ingress](set, source, ingressKind); err != nil {
		return app, err
	}
	app.Others = append(set.Beside(source, options.RouteKinds()...), set.Anywhere(source, options.PolicyKinds()...)...)
	app.Autoscalers, err = decodeSiblings[autoscalingv2.HorizontalPodAutoscaler](set, source, workload.AutoscalerKind)
	return app, err
}

func chooseTarget(set *userfiles.Set, target targetName) (*userfiles.Object, error) {
	var fitting []*userfiles.Object
	var places []string
	for _, object := range set.Objects {
		ofKind := slices.ContainsFunc(target.kinds, func(kind schema.GroupVersionKind) bool { return kind.Kind == object.Kind })
		if ofKind && (target.name == "" || object.Name() == target.name) {
			fitting, places = append(fitting, object), append(places, fmt.Sprintf("%s/%s (%s:%d)", strings.ToLower(object.Kind), object.Name(), object.FileName(), object.Line("")))
		}
	}
	// A StatefulSet beside a Deployment is most often its database, and is chosen only if it is named.
	isStatefulSet := func(object *userfiles.Object) bool { return object.Kind == workload.StatefulSetKind.Kind }
	if deployments := slices.DeleteFunc(slices.Clone(fitting), isStatefulSet); len(deployments) > 0 {
		fitting = deployments
	}
	switch len(fitting) {
	case 0:
		return nil, fmt.Errorf("the files have no %s", target)
	case 1:
		return fitting[0], nil
	default:
		return nil, fmt.Errorf("the files have several workloads; name one, or fewer files: %s", strings.Join(places, ", "))
	}
}

// decodeSiblings decodes all objects of a kind that are in the same namespace as another.
func decodeSiblings[T any](set *userfiles.Set, other *userfiles.Object, kind schema.GroupVersionKind) ([]T, error) {
	names := set.Names(kind.Kind, set.Namespace(other))
	objects := make([]T, len(names))
	for i, name := range names {
		if _, err := set.Find(other, kind.Kind, set.Namespace(other), name).Decode(&objects[i]); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// target returns the first kind that has an object of the name.
func (c cluster) target(ctx context.Context, target targetName) (*unstructured.Unstructured, error) {
	for _, kind := range target.kinds {
		if stored, err := c.Resource(kind).Get(ctx, target.name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			return stored, err
		}
	}
	return nil, fmt.Errorf("there is no %s", target)
}

func (s *session) appInCluster(ctx context.Context, target targetName, options propose.Options) (app propose.App, err error) {
	c, err := s.connect(false)
	if err != nil {
		return app, err
	}
	stored, err := c.target(ctx, target)
	if err != nil {
		return app, fmt.Errorf("in the namespace %s: %w", c.Namespace, err)
	}
	app.Object = stored
	name := stored.GetKind() + " " + stored.GetName()
	if slices.ContainsFunc(stored.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.Kind == "Canary" }) {
		return app, fmt.Errorf("the %s belongs to a Canary, and needs none of its own", name)
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, &app.Target); err != nil {
		return app, err
	}
	if app.Services, err = listAll[corev1.Service](ctx, c, workload.ServiceKind); err != nil {
		return app, err
	}
	if at := slices.IndexFunc(app.Services, func(service corev1.Service) bool { return isCanaryServiceOf(service, app) }); at >= 0 {
		return app, fmt.Errorf("the %s has a Canary already, %s", name, metav1.GetControllerOf(&app.Services[at]).Name)
	}
	if holder := stored.GetLabels()[workload.HeldByLabel]; holder != "" {
		return app, fmt.Errorf("the %s has a Canary already, %s", name, holder)
	}
	for _, kind := range append(options.RouteKinds(), options.PolicyKinds()...) {
		list, err := c.Resource(kind).List(ctx, metav1.ListOptions{})
		switch {
		case apierrors.IsForbidden(err):
			s.printStderr("note: you may not list " + kind.Kind + " objects, so the proposal takes no account of them")
		case apierrors.IsNotFound(err): // the cluster lacks the CRD
		case err != nil:
			return app, err
		default:
			for i := range list.Items {
				app.Others = append(app.Others, &list.Items[i])
			}
		}
	}
	if options.NeedsIngress() {
		if app.Ingresses, err = listAll[networkingv1.Ingress](ctx, c, ingressKind); err != nil {
			return app, err
		}
	}
	app.Autoscalers, err = listAll[autoscalingv2.HorizontalPodAutoscaler](ctx, c, workload.AutoscalerKind)
	return app, err
}

func isCanaryServiceOf(service corev1.Service, app propose.App) bool {
	owner := metav1.GetControllerOf(&service)
	return owner != nil && owner.Kind == "Canary" && app.SelectedBy(service)
}

func listAll[T any](ctx context.Context, c cluster, kind schema.GroupVersionKind) ([]T, error) {
	list, err := c.Resource(kind).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var typed struct {
		Items []T `json:"items"`
	}
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(list.UnstructuredContent(), &typed)
	return typed.Items, err
}
