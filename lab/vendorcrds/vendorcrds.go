// Package vendorcrds gives a lab the CRDs of vendors that ship them in no Go module.
//
// The real definitions are read from the folder that the variable SERIN_VENDOR_CRDS names. Without
// it, stand-ins serve the same kinds and check nothing. Give an absolute path, and fill its subfolders
// from these repositories on GitHub:
//
//	apisix           apache/apisix-ingress-controller     2.2.0            config/crd/bases
//	appmesh-v1beta1  aws/aws-app-mesh-controller-for-k8s  v0.5.0           the CRDs in deploy/all.yaml, as crds.yaml
//	appmesh-v1beta2  aws/aws-app-mesh-controller-for-k8s  v1.13.3          config/crd/bases
//	contour          projectcontour/contour               v1.33.6          examples/contour/01-crds.yaml
//	gloo             solo-io/gloo                         v1.22.1          install/helm/gloo/crds
//	keda             kedacore/keda                        v2.20.2          the ScaledObject in config/crd/bases
//	knative          knative/serving                      knative-v1.23.0  config/core/300-resources
//	kuma             kumahq/kuma                          v2.14.3          deployments/charts/kuma/crds
//	smi              servicemeshinterface/smi-sdk-go      a143f8b          crds
//	traefik          traefik/traefik-helm-chart           v41.3.0          traefik/crds
package vendorcrds

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"serin.dev/serin/lab"
)

// Variable names a folder with one subfolder of manifests for each vendor and version.
const Variable = "SERIN_VENDOR_CRDS"

// Available reports whether the vendors' own schemas are used.
func Available() bool { return os.Getenv(Variable) != "" }

// AppMesh returns App Mesh's kinds in the version v1beta1 or v1beta2, for lab.Options.CRDs.
// The two use the same names, so a lab can hold only one.
func AppMesh(t testing.TB, version string) lab.CRDs {
	t.Helper()
	folder := filepath.Join(os.Getenv(Variable), "appmesh-"+version)
	switch {
	case !Available():
		t.Logf("the check against App Mesh's schema is skipped, as %s is not set", Variable)
		kinds := []string{"VirtualNode", "VirtualService"}
		if version != "v1beta1" {
			kinds = append(kinds, "VirtualRouter")
		}
		return save(t, standIns("appmesh.k8s.aws", version, kinds))
	case version == "v1beta1":
		definitions, err := appMeshV1beta1(filepath.Join(folder, "crds.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		return save(t, definitions)
	default:
		return locate(t, folder)
	}
}

func save(t testing.TB, definitions []*apiextensionsv1.CustomResourceDefinition) lab.CRDs {
	t.Helper()
	folder := t.TempDir()
	for _, definition := range definitions {
		text, err := json.Marshal(definition)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, definition.Name+".yaml"), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return locate(t, folder)
}

// locate states a folder relative to the checkout, as the lab wants it.
func locate(t testing.TB, folder string) lab.CRDs {
	t.Helper()
	root, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "serin.dev/serin").Output()
	if err != nil {
		t.Fatalf("finding the checkout: %v", err)
	}
	path, err := filepath.Rel(strings.TrimSpace(string(root)), folder)
	if err != nil {
		t.Fatalf("%s must be an absolute path: %v", Variable, err)
	}
	return lab.CRDs{Path: path}
}
