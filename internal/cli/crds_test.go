package cli_test

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestCRDsPrintsEveryDefinitionWithoutACluster(t *testing.T) {
	files, err := filepath.Glob("../../config/crd/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no generated CRDs: %v", err)
	}
	nowhere := &user{t: t, namespace: "shop", kubeconfig: filepath.Join(t.TempDir(), "absent")}
	printed := nowhere.serin("crds")
	for _, file := range files {
		group, plural, _ := strings.Cut(strings.TrimSuffix(filepath.Base(file), ".yaml"), "_")
		printed.prints("name: " + plural + "." + group)
	}
	nowhere.serin("crds", "-o", "json").prints(`"kind": "List"`, `"name": "canaries.flagger.app"`)
}
