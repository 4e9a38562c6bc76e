//go:build linux

// Package dist_test uses what make dist has built, as someone would who has nothing else.
// make test-dist builds a release and runs it; without -checkout its tests are skipped.
package dist_test

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	checkout = flag.String("checkout", "", "The absolute path of a checkout in which make dist has run.")
	version  = flag.String("version", "0.1.0", "The VERSION that make dist was given.")
	image    = flag.String("image", "registry.example.com/serin", "The IMAGE that make dist was given.")
)

// user has a terminal, in an empty directory unless they have gone elsewhere.
type user struct {
	*testing.T
	dir string
	env []string
}

func newUser(t *testing.T) user {
	t.Helper()
	if *checkout == "" {
		t.Skip("make test-dist runs this test")
	}
	u := user{T: t, dir: t.TempDir(), env: append(os.Environ(),
		"DIST="+filepath.Join(*checkout, "dist"), "VERSION="+*version, "PLATFORM=linux_"+runtime.GOARCH, "DOCKER_CONFIG="+t.TempDir())}
	tools := u.in(*checkout).run("hack/dist/tools.sh")
	return u.with("PATH=" + u.dir + ":" + tools + "/bin:" + os.Getenv("PATH"))
}

func (u user) in(dir string) user {
	u.dir = dir
	return u
}

func (u user) with(variables ...string) user {
	u.env = slices.Concat(u.env, variables)
	return u
}

// try runs a script, and returns its standard output, its standard error and its exit code.
func (u user) try(script string) (stdout, stderr string, code int) {
	u.Helper()
	var out, errOut bytes.Buffer
	shell := exec.CommandContext(u.Context(), "bash", "-euo", "pipefail", "-c", script)
	shell.Dir, shell.Env, shell.Stdout, shell.Stderr = u.dir, u.env, &out, &errOut
	if err := shell.Run(); shell.ProcessState == nil {
		u.Fatal(err)
	}
	return strings.TrimSpace(out.String()), errOut.String(), shell.ProcessState.ExitCode()
}

func (u user) run(script string) string {
	u.Helper()
	stdout, stderr, code := u.try(script)
	if code != 0 {
		u.Fatalf("%s\nexited with %d:\n%s\n%s", script, code, stdout, stderr)
	}
	return stdout
}

func (u user) sees(script string, phrases ...string) {
	u.Helper()
	output := u.run(script)
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			u.Errorf("%s\nprints no %q:\n%.3000s", script, phrase, output)
		}
	}
}

func (u user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u user) await(what string, holds func() bool) {
	u.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(250 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.Fatalf("waited a minute for %s", what)
		}
	}
}

// unpackCLI puts the packaged serin first on the user's path.
func (u user) unpackCLI() {
	u.Helper()
	u.run(`tar -xzf "$DIST/serin_${VERSION}_$PLATFORM.tar.gz"`)
	u.sees("type -P serin && serin version", filepath.Join(u.dir, "serin"), "serin "+*version)
}
