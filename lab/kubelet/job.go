package kubelet

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The environment variables of the first container of a Job's pod.
const (
	// EnvExitCode is what it exits with as soon as it has started, or "never". The default is 0.
	EnvExitCode = "EXIT_CODE"
	// EnvOutput is what it prints.
	EnvOutput = "OUTPUT"
)

// A kubelet takes this much of the end of a log for a termination message.
const messageLines, messageBytes = 80, 2048

func belongsToJob(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOf(pod)
	return owner != nil && owner.Kind == "Job"
}

// runToCompletion ends a Job's pod, unless it cannot start.
func (k *Kubelet) runToCompletion(ctx context.Context, pod *corev1.Pod) error {
	if pod.Status.Phase != corev1.PodPending {
		return nil
	}
	config, err := configReader{k.client.CoreV1(), pod}.read(ctx)
	if k.neverStart.afflict(pod) {
		err = &startError{reasonImagePull, "the lab was told not to start this pod"}
	}
	if failure, ok := errors.AsType[*startError](err); ok {
		return k.writeStatus(ctx, pod, pendingStatus(pod, failure))
	}
	if err != nil {
		return err
	}

	container := pod.Spec.Containers[0]
	env := expanded(container.Env, config.env)
	if env[EnvExitCode] == "never" {
		k.logs.Store(pod.Namespace+"/"+pod.Name, env[EnvOutput])
		return k.writeStatus(ctx, pod, podStatus(pod, corev1.PodRunning, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}}, true))
	}
	code, err := strconv.ParseUint(cmp.Or(env[EnvExitCode], "0"), 10, 8)
	if err != nil {
		return k.writeStatus(ctx, pod, pendingStatus(pod, &startError{reasonCrash, EnvExitCode + " is not a number from 0 to 255"}))
	}
	now, phase := metav1.Now(), corev1.PodSucceeded
	ended := &corev1.ContainerStateTerminated{ExitCode: int32(code), Reason: "Completed", StartedAt: now, FinishedAt: now}
	if code != 0 {
		phase, ended.Reason = corev1.PodFailed, "Error"
		if container.TerminationMessagePolicy == corev1.TerminationMessageFallbackToLogsOnError {
			tail := lastLines(env[EnvOutput], messageLines)
			ended.Message = tail[max(len(tail)-messageBytes, 0):]
		}
	}
	return k.writeStatus(ctx, pod, podStatus(pod, phase, corev1.ContainerState{Terminated: ended}, false))
}

func lastLines(log string, count int) string {
	lines := slices.Collect(strings.Lines(log))
	return strings.Join(lines[max(len(lines)-count, 0):], "")
}

// serveLogs answers the API server for the Jobs that never end.
func (k *Kubelet) serveLogs() *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		stored, _ := k.logs.Load(r.PathValue("namespace") + "/" + r.PathValue("pod"))
		log, _ := stored.(string)
		if count, err := strconv.Atoi(r.FormValue("tailLines")); err == nil {
			log = lastLines(log, count)
		}
		_, _ = io.WriteString(w, log)
	})
	return httptest.NewTLSServer(mux)
}

var escapeOrReference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expanded does to a container's variables what a kubelet does: $$ becomes $, and $(NAME) the value of an earlier one.
func expanded(declared []corev1.EnvVar, resolved map[string]string) map[string]string {
	env := maps.Clone(resolved)
	for _, variable := range declared {
		delete(env, variable.Name)
	}
	for _, variable := range declared {
		if variable.ValueFrom != nil {
			env[variable.Name] = resolved[variable.Name]
			continue
		}
		env[variable.Name] = escapeOrReference.ReplaceAllStringFunc(variable.Value, func(found string) string {
			if found == "$$" {
				return "$"
			}
			if value, defined := env[found[2:len(found)-1]]; defined {
				return value
			}
			return found
		})
	}
	return env
}
