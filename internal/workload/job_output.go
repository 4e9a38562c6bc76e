package workload

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
)

const (
	shownLines, shownBytes = 5, 400
	// shortestSecret keeps values such as "1" or "on" from blotting out a message.
	shortestSecret = 4
)

// JobTrouble is what went wrong in a pod of a Job.
type JobTrouble struct {
	Pod *corev1.Pod
	// What is as in "container test exited with 1".
	What string
	// Output is the container's termination message, which the kubelet fills from the end of its log. It may hold secrets.
	Output string
	// Running names a container that has not ended, and so has its output only in its log.
	Running string
}

// TroubleOfJob looks at the newest pod that has any. It returns the zero value if none has.
func TroubleOfJob(pods []corev1.Pod) JobTrouble {
	newestFirst := slices.SortedFunc(slices.Values(pods), func(a, b corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	for _, pod := range newestFirst {
		trouble := JobTrouble{Pod: &pod}
		if trouble.What, trouble.Output = troubleOfPod(&pod); trouble.What == "" {
			if trouble.Running = runningContainer(&pod); trouble.Running == "" {
				continue
			}
			trouble.What = "container " + trouble.Running + " was still running"
		}
		if pod.Annotations[ShowOutputAnnotation] == "false" {
			trouble.Output, trouble.Running = "", ""
		}
		return trouble
	}
	return JobTrouble{}
}

func troubleOfPod(pod *corev1.Pod) (what, output string) {
	// A sidecar is an init container that is killed once the others have ended, so it comes last.
	containers := slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses)
	for _, container := range containers {
		if ended := container.State.Terminated; ended != nil && ended.ExitCode != 0 {
			if what = fmt.Sprintf("container %s exited with %d", container.Name, ended.ExitCode); ended.Reason != "" && ended.Reason != "Error" {
				what += " (" + ended.Reason + ")"
			}
			return what, ended.Message
		}
	}
	for _, container := range containers {
		if waiting := container.State.Waiting; waiting != nil && waiting.Reason != "" && waiting.Reason != "PodInitializing" {
			return fmt.Sprintf("container %s is waiting with %s", container.Name, waiting.Reason), ""
		}
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return "its pod could not be scheduled", ""
		}
	}
	if pod.Status.Reason != "" {
		return "its pod ended with " + pod.Status.Reason, ""
	}
	return "", ""
}

// runningContainer is the one that the pod waits for: the first of its own, or else the init container that started last.
func runningContainer(pod *corev1.Pod) string {
	initContainers := slices.Clone(pod.Spec.InitContainers)
	slices.Reverse(initContainers)
	statuses := slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses)
	for _, container := range slices.Concat(pod.Spec.Containers, initContainers) {
		if slices.ContainsFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == container.Name && s.State.Running != nil }) {
			return container.Name
		}
	}
	return ""
}

// LastLines puts the end of a program's output on one line, and hides each line of the secrets in it.
func LastLines(output string, secrets []string) string {
	var parts []string
	for _, secret := range secrets {
		for line := range strings.Lines(secret) {
			line = strings.TrimSpace(line)
			if len(line) >= shortestSecret && strings.Contains(output, line) {
				parts = append(parts, line)
			}
			// The kubelet keeps only the end of a log, and may cut through a secret.
			for cut := max(len(line)-len(output), 1); len(line)-cut >= shortestSecret; cut++ {
				if strings.HasPrefix(output, line[cut:]) {
					parts = append(parts, line[cut:])
				}
			}
		}
	}
	slices.SortFunc(parts, func(a, b string) int { return len(b) - len(a) })
	var replacements []string
	for _, part := range parts {
		replacements = append(replacements, part, "[hidden]")
	}
	output = strings.NewReplacer(replacements...).Replace(output)

	var lines []string
	for line := range strings.Lines(output) {
		if words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	text := strings.Join(lines[max(len(lines)-shownLines, 0):], " | ")
	if len(text) > shownBytes {
		text = "..." + text[len(text)-shownBytes:]
	}
	return strings.ToValidUTF8(text, "")
}
