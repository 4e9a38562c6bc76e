package loadtester

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// task is what the metadata of a hook asks for.
type task struct {
	kind string
	run  func(context.Context) (output string, err error)
	// background tasks are answered at once, and their result is only logged.
	background bool
	// logOutput and returnOutput say where the output of a success goes. That of a failure always goes to both.
	logOutput, returnOutput bool
}

func parseTask(values map[string]string, longest time.Duration) (task, error) {
	if len(values) == 0 {
		return task{}, errors.New("metadata: is empty; give a cmd, or a type and its keys")
	}
	m := &metadata{values: values}
	t := task{kind: cmp.Or(values["type"], "cmd"), logOutput: m.flag("logCmdOutput"), returnOutput: m.flag("returnCmdOutput")}

	switch t.kind {
	case "cmd":
		t.run, t.background = m.command("sh", "-c", m.required("cmd")).run, true
	case "bash":
		t.run = m.command("bash", "-c", m.required("cmd")).run
	case "helm", "helmv3":
		t.run = m.command("helm", strings.Fields(m.required("cmd"))...).run
	case "kubectl":
		t.run = m.command("kubectl", strings.Fields(m.required("cmd"))...).run
	case "http":
		l := parseLoad(m, longest)
		t.run, t.background, t.logOutput, t.returnOutput = l.run, !m.has("minSuccessRate"), true, true
	case "concord", "ngrinder":
		m.refuse("type", "Serin's load tester has no %s task; call that service from a bash task, or keep Flagger's load tester for this hook", t.kind)
	default:
		m.refuse("type", "%q is unknown; use cmd, bash, helm, helmv3, kubectl or http", t.kind)
	}
	return t, errors.Join(m.faults...)
}

// metadata reads a hook's keys, and gathers all that is wrong with them.
type metadata struct {
	values map[string]string
	faults []error
}

func (m *metadata) refuse(key, format string, args ...any) {
	m.faults = append(m.faults, fmt.Errorf("metadata.%s: %s", key, fmt.Sprintf(format, args...)))
}

func (m *metadata) has(key string) bool { return strings.TrimSpace(m.values[key]) != "" }

func (m *metadata) required(key string) string {
	if !m.has(key) {
		m.refuse(key, "is missing; this type of task needs it")
	}
	return m.values[key]
}

// command looks for the program first, because a background task that cannot start would be answered as started.
func (m *metadata) command(program string, args ...string) command {
	if _, err := exec.LookPath(program); err != nil {
		m.refuse("type", "this task needs %s, which the load tester's image lacks; use the type http, or the image with tools", program)
	}
	return command{program, args}
}

// flag takes whatever is not true for false, so that no hook that ran under Flagger fails over a log setting.
func (m *metadata) flag(key string) bool {
	set, _ := strconv.ParseBool(m.values[key])
	return set
}

func (m *metadata) number(key string, fallback, least, most float64) float64 {
	if !m.has(key) {
		return fallback
	}
	number, err := strconv.ParseFloat(m.values[key], 64)
	if inRange := number >= least && number <= most; err != nil || !inRange {
		m.refuse(key, "is %q; use a number from %v to %v", m.values[key], least, most)
	}
	return number
}

func (m *metadata) duration(key string, fallback time.Duration) time.Duration {
	if !m.has(key) {
		return fallback
	}
	duration, err := time.ParseDuration(m.values[key])
	if err != nil || duration <= 0 {
		m.refuse(key, "is %q; use a duration above 0, such as 30s or 2m", m.values[key])
	}
	return duration
}
