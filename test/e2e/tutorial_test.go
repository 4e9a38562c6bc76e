package e2e_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"serin.dev/serin/lab"
)

func TestTheTutorialsCommandsPrintWhatThePageShows(t *testing.T) {
	s := newScene(t, "-drain-delay=3s").needsHold()
	steps := s.readTutorial()
	printed, err := s.paste(steps)
	for i, output := range printed {
		// The reader works in the namespace default.
		output = strings.ReplaceAll(output, s.namespace, "default")
		if line := firstMissingLine(steps[i].shown, output); line != "" {
			t.Errorf("the page shows %q after\n%s\nwhich prints:\n%s", line, steps[i].commands, output)
		} else {
			t.Logf("step %d prints:\n%s", i+1, output)
		}
	}
	if err != nil || len(printed) != len(steps) {
		t.Fatalf("the shell ended in step %d of %d: %v\n%s", len(printed), len(steps), err, s.canaries())
	}
}

// tutorialStep is a block of commands, and the block of output that follows it, if any.
type tutorialStep struct{ commands, shown string }

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func (s *scene) readTutorial() []tutorialStep {
	s.Helper()
	page, err := os.ReadFile(filepath.Join(cluster.Root, "docs", "tutorial.md"))
	s.must(err)
	var steps []tutorialStep
	for _, block := range fencedBlock.FindAllStringSubmatch(string(page), -1) {
		switch language, text := block[1], block[2]; {
		case language == "sh":
			steps = append(steps, tutorialStep{commands: text})
		case language == "text" && len(steps) > 0:
			steps[len(steps)-1].shown += text
		default:
			s.Fatalf("this block would go unchecked; mark commands as sh, and their output as text:\n%s", block[0])
		}
	}
	if !slices.ContainsFunc(steps, func(step tutorialStep) bool { return step.shown != "" }) {
		s.Fatal("the page shows no output")
	}
	return steps
}

// paste runs the steps in one shell until a command fails, and returns the output of each step that began.
func (s *scene) paste(steps []tutorialStep) ([]string, error) {
	s.Helper()
	const mark = "-- next step --"
	var script strings.Builder
	for _, step := range steps {
		fmt.Fprintf(&script, "echo '%s'\n%s", mark, step.commands)
	}
	environment := s.readersEnvironment()

	// A file, since the page's background job would keep a pipe open.
	screen, err := os.Create(filepath.Join(s.TempDir(), "screen"))
	s.must(err)
	defer func() { _ = screen.Close() }()

	ctx, cancel := context.WithTimeout(s.Context(), 2*patience)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", script.String())
	shell.Dir, shell.Env, shell.Stdout, shell.Stderr = s.TempDir(), environment, screen, screen
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	s.must(shell.Start())
	ended := shell.Wait()
	_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) // whatever it left running, if anything

	output, err := os.ReadFile(screen.Name())
	s.must(err)
	return strings.Split(string(output), mark+"\n")[1:], ended
}

// readersEnvironment is what the demo's export lines give, for this story's namespace. It names no proxy.
func (s *scene) readersEnvironment() []string {
	s.Helper()
	if _, err := exec.LookPath("curl"); err != nil || cluster.Kubectl == "" {
		lab.SkipForMissingProgram(s.T, "there is no curl, or no kubectl")
	}
	serin, err := cluster.Build(s.Context(), "./cmd/serin")
	s.must(err)
	home := s.TempDir()
	s.must(os.Symlink(serin, filepath.Join(home, "serin")))
	s.must(os.Symlink(cluster.Kubectl, filepath.Join(home, "kubectl")))

	config, err := clientcmd.LoadFromFile(cluster.Kubeconfig)
	s.must(err)
	config.Contexts[config.CurrentContext].Namespace = s.namespace
	kubeconfig := filepath.Join(home, "kubeconfig")
	s.must(clientcmd.WriteToFile(*config, kubeconfig))
	return []string{"HOME=" + home, "KUBECONFIG=" + kubeconfig, "PATH=" + home + ":" + os.Getenv("PATH")}
}

var (
	revisionID = regexp.MustCompile(`\b[0-9a-f]{10}\b`)
	// In seconds, and from two minutes on in minutes too.
	elapsed = regexp.MustCompile(`\b(\d+m)?\d+s\b`)
)

// firstMissingLine finds a shown line that the output lacks, or has out of order. Spacing, IDs and times
// may differ, and … stands for any text.
func firstMissingLine(shown, output string) string {
	plain := func(line string) string {
		return elapsed.ReplaceAllString(revisionID.ReplaceAllString(strings.Join(strings.Fields(line), " "), "ID"), "TIME")
	}
	rest := strings.Split(output, "\n")
	for line := range strings.Lines(shown) {
		if plain(line) == "…" {
			continue
		}
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(plain(line)), "…", ".+") + "$")
		at := slices.IndexFunc(rest, func(printed string) bool { return pattern.MatchString(plain(printed)) })
		if at < 0 {
			return line
		}
		rest = rest[at+1:]
	}
	return ""
}
