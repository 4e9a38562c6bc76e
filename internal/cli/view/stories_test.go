package view_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
	"serin.dev/serin/internal/cli/view"
)

var update = flag.Bool("update", false, "rewrite the stories' output")

// noon is when every story is told.
var noon = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

const outputBegins = "\n$ "

// A story is a Canary in YAML, followed by what each view makes of it.
func TestStories(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.story")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no stories: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			story, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			given, _, _ := strings.Cut(string(story), outputBegins)
			var canary flagger.Canary
			if err := yaml.UnmarshalStrict([]byte(given), &canary); err != nil {
				t.Fatal(err)
			}

			told := given + tell(canary.InForce())
			if *update {
				if err := os.WriteFile(path, []byte(told), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(story), told); diff != "" {
				t.Errorf("the story has changed; if that is meant, run with -update (-was +is):\n%s", diff)
			}
		})
	}
}

func tell(canary *flagger.Canary) string {
	var plain view.Terminal
	told := outputBegins + "serin list\n" + plain.Render(view.List([]flagger.Canary{*canary}, false, noon)...)
	told += outputBegins + "serin status\n" + plain.Render(view.Status(canary, view.Sides{}, noon)...)
	if len(canary.Status.History) > 0 {
		told += outputBegins + "serin history\n" + plain.Render(view.History(&canary.Status, noon)...)
	}
	return told
}
