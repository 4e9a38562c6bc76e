// Package config holds the generated CRDs, so that programs can print them, and check files without a cluster.
package config

import (
	"embed"
	"fmt"

	"sigs.k8s.io/yaml"
)

// ApplyCRDs is the command line that installs the CRDs, or replaces Flagger's or an older Serin's.
const ApplyCRDs = "serin crds | kubectl apply --server-side --force-conflicts -f -"

//go:embed crd/*.yaml
var files embed.FS

// CRDs decodes the CRD of each kind, into a map or into Kubernetes' own type.
func CRDs[T any]() ([]T, error) {
	entries, err := files.ReadDir("crd")
	if err != nil {
		return nil, err
	}
	crds := make([]T, len(entries))
	for i, entry := range entries {
		text, err := files.ReadFile("crd/" + entry.Name())
		if err != nil {
			return nil, err
		}
		if err := yaml.Unmarshal(text, &crds[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
	}
	return crds, nil
}
