//go:build linux

package dist_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
)

// unpacked is an image's file system, and how its program is to be run.
type unpacked struct {
	root   string
	Config struct {
		User            string
		Entrypoint, Env []string
	}
}

// pull does a container runtime's part. The cluster's registry mirrors the repository that the release was built for.
func (c cluster) pull(reference string) unpacked {
	c.Helper()
	rest, ours := strings.CutPrefix(reference, *image)
	if !ours {
		c.Fatalf("%s is not an image of this release", reference)
	}
	source := fmt.Sprintf("--platform linux/%s %s/serin%s", runtime.GOARCH, c.registry, rest)
	pulled := unpacked{root: c.TempDir()}
	c.in(pulled.root).run("crane export " + source + " - | tar -xp && chmod -R u+w . && chmod 755 .")
	c.must(json.Unmarshal([]byte(c.run("crane config "+source)), &pulled))
	return pulled
}

// command runs the entrypoint as the image's user, with the image as its root and nothing else of this machine's files.
func (c cluster) command(from unpacked, args ...string) *exec.Cmd {
	c.Helper()
	var uid, gid uint32
	if _, err := fmt.Sscanf(from.Config.User, "%d:%d", &uid, &gid); err != nil || uid == 0 {
		c.Fatalf("the image's user is %q, which runAsNonRoot does not accept", from.Config.User)
	}
	command := exec.CommandContext(c.Context(), from.Config.Entrypoint[0], slices.Concat(from.Config.Entrypoint[1:], args)...)
	command.Dir, command.Env = "/", from.Config.Env
	command.SysProcAttr = &syscall.SysProcAttr{Chroot: from.root, Credential: &syscall.Credential{Uid: uid, Gid: gid}, Pdeathsig: syscall.SIGKILL}
	if os.Getuid() != 0 { // anyone may change their root and their user in a user namespace
		command.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		command.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: int(uid), HostID: os.Getuid(), Size: 1}}
		command.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: int(gid), HostID: os.Getgid(), Size: 1}}
	}
	return command
}

// runPod does a kubelet's part for one of Serin's Deployments, until the test ends. It returns the pod's address.
// Only the flags that move the port to loopback are added to the pod's own, and those that are passed.
func (c cluster) runPod(deployment string, flags ...string) string {
	c.Helper()
	installed, err := c.lab.Client.AppsV1().Deployments(home).Get(c.Context(), deployment, metav1.GetOptions{})
	c.must(err)
	pod := installed.Spec.Template.Spec
	container := pod.Containers[0]
	listen, err := c.lab.FreeAddress()
	c.must(err)

	pulled := c.pull(container.Image)
	if user := fmt.Sprint(*container.SecurityContext.RunAsUser, ":", *container.SecurityContext.RunAsGroup); user != pulled.Config.User {
		c.Errorf("the pod runs as %s, and the image's user is %s", user, pulled.Config.User)
	}
	onLoopback := []string{"-bind-address=" + listen.Addr().String(), fmt.Sprint("-port=", listen.Port())}
	if container.Name == "dashboard" {
		onLoopback = []string{"--listen=" + listen.String()}
		c.mountSecrets(filepath.Join(pulled.root, container.VolumeMounts[0].MountPath), pod.Volumes[0].Projected)
	}
	command := c.command(pulled, slices.Concat(container.Args, flags, onLoopback)...)
	command.Env = slices.Concat(command.Env, c.mountAccount(pulled.root, pod.ServiceAccountName), c.variables(container))
	var log strings.Builder
	command.Stdout, command.Stderr = &log, &log
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = 30 * time.Second
	c.must(command.Start())
	c.Cleanup(func() {
		_ = command.Wait() // after a cancellation it is an error even if all went well
		if !command.ProcessState.Success() || c.Failed() {
			c.Errorf("%s ended with %v, and logged:\n%s", deployment, command.ProcessState, &log)
		}
	})

	address := "http://" + listen.String()
	c.await(deployment+" to be ready", func() bool { return c.request(address+container.ReadinessProbe.HTTPGet.Path) == http.StatusOK })
	return address
}

// mountAccount puts a ServiceAccount's credentials where a pod has them, and returns the variables that go with them.
func (c cluster) mountAccount(root, account string) []string {
	c.Helper()
	kubeconfig, err := c.lab.ServiceAccountKubeconfig(c.Context(), home, account)
	c.must(err)
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	c.must(err)
	folder := filepath.Join(root, "var/run/secrets/kubernetes.io/serviceaccount")
	c.must(os.MkdirAll(folder, 0o755))
	for name, content := range map[string]string{"token": config.BearerToken, "ca.crt": string(config.CAData), "namespace": home} {
		c.must(os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644))
	}
	c.in(root).run("chmod -R a+rX var")
	server, err := url.Parse(config.Host)
	c.must(err)
	return []string{"KUBERNETES_SERVICE_HOST=" + server.Hostname(), "KUBERNETES_SERVICE_PORT=" + server.Port(), "AWS_EC2_METADATA_DISABLED=true"}
}

func (c cluster) mountSecrets(folder string, volume *corev1.ProjectedVolumeSource) {
	c.Helper()
	c.must(os.MkdirAll(folder, 0o755))
	for _, source := range volume.Sources {
		for _, item := range source.Secret.Items {
			c.must(os.WriteFile(filepath.Join(folder, item.Path), []byte(c.secret(source.Secret.Name, item.Key)), 0o644))
		}
	}
	c.in(folder).run("chmod -R a+rX .")
}

func (c cluster) variables(container corev1.Container) (variables []string) {
	c.Helper()
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil {
			variable.Value = c.secret(from.SecretKeyRef.Name, from.SecretKeyRef.Key)
		}
		variables = append(variables, variable.Name+"="+variable.Value)
	}
	return variables
}

func (c cluster) secret(name, key string) string {
	c.Helper()
	secret, err := c.lab.Client.CoreV1().Secrets(home).Get(c.Context(), name, metav1.GetOptions{})
	c.must(err)
	return string(secret.Data[key])
}

// request returns the status of a GET, or 0 if nothing answers.
func (c cluster) request(address string) int {
	request, err := http.NewRequestWithContext(c.Context(), http.MethodGet, address, nil)
	c.must(err)
	response, err := (&http.Client{Timeout: 5 * time.Second}).Do(request)
	if err != nil {
		return 0
	}
	c.must(response.Body.Close())
	return response.StatusCode
}
