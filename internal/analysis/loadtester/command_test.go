package loadtester_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"serin.dev/serin/internal/analysis/loadtester"
	"serin.dev/serin/internal/analysis/webhook"
)

func bash(cmd string) metadata {
	return metadata{"type": "bash", "cmd": cmd, "returnCmdOutput": "true"}
}

func contentOf(file string) string {
	content, _ := os.ReadFile(file)
	return string(content)
}

func TestABashTaskAnswersWithItsResult(t *testing.T) {
	s := newScene(t)
	s.task(bash("[[ 1 == 1 ]] && echo fine")).is(200, "fine")
	s.task(metadata{"type": "bash", "cmd": "echo out; echo err >&2; exit 3"}).is(500, "exit status 3", "out\nerr")
	if quiet := s.task(metadata{"type": "bash", "cmd": "echo private"}); quiet.text != "" || strings.Contains(s.log.String(), "private") {
		t.Errorf("output that nobody asked for is in %q or %q", quiet.text, s.log.String())
	}
	s.request(t.Context(), "/metrics", "", "").is(200, `serin_loadtester_tasks_total{result="succeeded",type="bash"} 2`)
}

func TestATaskLastsAsLongAsItsChildren(t *testing.T) {
	newScene(t).task(bash("(sleep 0.2; echo late) & echo early")).is(200, "early", "late")
}

func TestOnlyTheEndOfALongOutputIsKept(t *testing.T) {
	got := newScene(t).task(bash("seq 500000"))
	got.is(200, "earlier output left out", "\n500000\n")
	if len(got.text) > 70_000 {
		t.Errorf("%d bytes were kept", len(got.text))
	}
}

func TestACommandDoesNotInheritTheToken(t *testing.T) {
	t.Setenv(webhook.TokenVariable, token)
	t.Setenv("TEAM", "payments")
	newScene(t).task(bash(`echo "[$TEAM] [$`+webhook.TokenVariable+`]"`)).is(200, "[payments] []")
}

func TestHelmAndKubectlGetWordsThatNoShellHasRead(t *testing.T) {
	tools := t.TempDir()
	t.Setenv("PATH", tools)
	s := newScene(t)
	s.task(metadata{"type": "helm", "cmd": "test web"}).is(400, "needs helm")
	s.task(metadata{"cmd": "hey http://web"}).is(400, "needs sh")

	for _, tool := range []string{"helm", "kubectl"} {
		if err := os.WriteFile(filepath.Join(tools, tool), []byte("#!/bin/sh\nprintf '[%s]' "+tool+` "$@"`), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for kind, tool := range map[string]string{"helm": "helm", "helmv3": "helm", "kubectl": "kubectl"} {
		s.task(metadata{"type": kind, "cmd": "test  web;\n$HOME *", "returnCmdOutput": "true"}).is(200, "["+tool+"][test][web;][$HOME][*]")
	}
}

func TestACmdTaskRunsInTheBackgroundAndOnlyOnceAtATime(t *testing.T) {
	s := newScene(t)
	t.Chdir(t.TempDir())
	load := metadata{"cmd": "echo run >> runs; for i in $(seq 600); do [ -e enough ] && break; sleep 0.05; done; echo summary", "logCmdOutput": "true"}
	s.task(load).is(202, "Started")
	s.task(load).is(202, "Already running")
	s.request(t.Context(), "/", "Bearer "+token, payload("api", "v2", load)).is(202, "Started")
	s.await("one run for each Canary", func() bool { return contentOf("runs") == "run\nrun\n" })

	s.task(bash("touch enough")).is(200)
	s.awaitLog("summary")
	s.await("the next run", func() bool { return s.task(load).text == "Started" })
	s.await("it to have begun", func() bool { return contentOf("runs") == "run\nrun\nrun\n" })
}

func TestATaskEndsWithItsChildrenWhenItIsNoLongerWanted(t *testing.T) {
	for why, end := range map[string]func(*scene, context.CancelFunc){
		"-timeout of 2s": func(*scene, context.CancelFunc) {},
		"canceled":       func(_ *scene, hangUp context.CancelFunc) { hangUp() },
		"is stopping":    func(s *scene, _ context.CancelFunc) { s.server.Close() },
	} {
		t.Run(why, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, func(o *loadtester.Options) { o.Timeout = 2 * time.Second })
			beats := filepath.Join(t.TempDir(), "beats")
			ctx, hangUp := context.WithCancel(t.Context())
			defer hangUp()
			answered := make(chan answer, 1)
			go func() {
				child := "(for i in $(seq 600); do echo . >> '" + beats + "'; sleep 0.05; done) &"
				answered <- s.request(ctx, "/", "Bearer "+token, payload("web", "v2", bash(child)))
			}()
			s.await("the child to run", func() bool { return contentOf(beats) != "" })

			end(s, hangUp)
			(<-answered).is(500, why)
			time.Sleep(100 * time.Millisecond)
			last := contentOf(beats)
			if time.Sleep(300 * time.Millisecond); contentOf(beats) != last {
				t.Error("the child still runs")
			}
		})
	}
}

func TestATaskThatCannotRunIsRefusedByName(t *testing.T) {
	s := newScene(t)
	s.task(nil).is(400, "metadata: is empty")
	s.task(metadata{"type": "bash", "cmd": " "}).is(400, "metadata.cmd: is missing")
	s.task(metadata{"command": "true"}).is(400, "metadata.cmd: is missing")
	s.task(metadata{"type": "concord"}).is(400, "no concord task")
	s.task(metadata{"type": "ngrinder"}).is(400, "no ngrinder task")
	s.task(metadata{"type": "k6"}).is(400, `"k6" is unknown`)
}
