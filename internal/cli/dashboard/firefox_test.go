package dashboard_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"serin.dev/serin/internal/cli/dashboard/login/logintest"
	"serin.dev/serin/lab"
)

func TestInFirefoxAPersonLogsInAndApprovesARelease(t *testing.T) {
	s := newScene(t)
	news := app{name: "news", tag: "1.0", errorRate: "0", pool: "1", password: "p",
		analysis: "{interval: 1s, steps: [{weight: 10, approval: true}, {weight: 30, duration: 1h}]}"}
	s.bind("RoleBinding", "Role", "approver", "User", "oidc:fay@example.com")
	s.deploy(news)
	s.startController("-namespace=" + s.namespace)
	url := s.install(map[string]logintest.Claims{"fay": {}}, "namespace="+s.namespace)

	fox := s.startFirefox()
	fox.send("WebDriver:Navigate", map[string]any{"url": url + "/#/" + s.namespace + "/news"})
	fox.click("#fay")
	fox.sees("h1", "news")
	s.awaitStatus(news, "adopted", adopted)
	news.tag = "2.0"
	s.deploy(news)
	fox.sees("#changes ins", "news:2.0")
	fox.click(".lead[data-offer=promote]")
	fox.use("#confirm-reason", "WebDriver:ElementSendKeys", "looks right")
	fox.click("#confirm-send")
	fox.sees("#steps .current", "30%")
	fox.sees("#history", "by oidc:fay@example.com")
	fox.sees("#history", "looks right")
	fox.click("#logout")
	fox.sees("#alarm", "Your session has ended.")
}

// firefox is driven through Marionette, its own protocol, which needs no further program.
type firefox struct {
	*scene
	connection net.Conn
	replies    *bufio.Reader
}

func (s *scene) startFirefox() *firefox {
	s.Helper()
	path, err := exec.LookPath("firefox-esr")
	if err != nil {
		if path, err = exec.LookPath("firefox"); err != nil {
			lab.SkipForMissingProgram(s, "install Firefox, such as Debian's firefox-esr")
		}
	}
	address, err := cluster.FreeAddress()
	s.must(err)
	closed, err := cluster.FreeAddress()
	s.must(err)
	var preferences strings.Builder
	for name, value := range map[string]any{
		"marionette.port": address.Port(), "fission.autostart": false, "dom.ipc.processPrelaunch.enabled": false,
		// All but loopback goes to a proxy that is not there.
		"network.proxy.type": 1, "network.proxy.socks": `"127.0.0.1"`, "network.proxy.socks_port": closed.Port(), "network.proxy.socks5_remote_dns": true,
		"network.proxy.failover_direct": false, "network.proxy.allow_bypass": false, "network.dns.forceResolve": `"127.0.0.1"`, "network.trr.mode": 5,
	} {
		fmt.Fprintf(&preferences, "user_pref(%q, %v);\n", name, value)
	}
	profile := s.TempDir()
	s.must(os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences.String()), 0o600))

	command := exec.CommandContext(s.Context(), path, "--headless", "--marionette", "--no-remote", "--profile", profile)
	command.Env = []string{"HOME=" + profile, "PATH=" + os.Getenv("PATH")}
	// Its helpers go with it, or they would write to the profile while that is removed.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	s.must(command.Start())
	s.Cleanup(func() { _ = command.Wait() })

	f := &firefox{scene: s}
	s.await("Firefox to listen", func() (string, bool) {
		f.connection, err = new(net.Dialer).DialContext(s.Context(), "tcp", address.String())
		return fmt.Sprint(err), err == nil
	})
	s.Cleanup(func() { _ = f.connection.Close() })
	f.replies = bufio.NewReader(f.connection)
	f.read() // its greeting
	if _, failure := f.send("WebDriver:NewSession", map[string]any{"acceptInsecureCerts": true}); failure != "" {
		s.Fatal(failure)
	}
	return f
}

func (f *firefox) read() []byte {
	f.Helper()
	f.must(f.connection.SetDeadline(time.Now().Add(waitTimeout)))
	var length int
	_, err := fmt.Fscanf(f.replies, "%d:", &length)
	f.must(err)
	message := make([]byte, length)
	_, err = io.ReadFull(f.replies, message)
	f.must(err)
	return message
}

// send returns a command's value, or why it failed.
func (f *firefox) send(command string, parameters map[string]any) (value json.RawMessage, failure string) {
	f.Helper()
	message, err := json.Marshal([]any{0, 1, command, parameters})
	f.must(err)
	_, err = fmt.Fprintf(f.connection, "%d:%s", len(message), message)
	f.must(err)
	var problem struct{ Error, Message string }
	var result struct{ Value json.RawMessage }
	f.must(json.Unmarshal(f.read(), &[]any{new(int), new(int), &problem, &result}))
	return result.Value, problem.Error + problem.Message
}

// on sends a command about a selector's element.
func (f *firefox) on(selector, command, text string) (value json.RawMessage, failure string) {
	f.Helper()
	found, failure := f.send("WebDriver:FindElement", map[string]any{"using": "css selector", "value": selector})
	if failure != "" {
		return nil, failure
	}
	var element map[string]string
	f.must(json.Unmarshal(found, &element))
	const webElement = "element-6066-11e4-a52e-4f735466cecf" // as the WebDriver standard names it
	return f.send(command, map[string]any{"id": element[webElement], "text": text})
}

func (f *firefox) use(selector, command, text string) {
	f.Helper()
	f.await(command+" on "+selector, func() (string, bool) {
		_, failure := f.on(selector+":not(:disabled)", command, text)
		return failure, failure == ""
	})
}

func (f *firefox) click(selector string) {
	f.Helper()
	f.use(selector, "WebDriver:ElementClick", "")
}

func (f *firefox) sees(selector, part string) {
	f.Helper()
	f.await(part+" in "+selector, func() (string, bool) {
		text, failure := f.on(selector, "WebDriver:GetElementText", "")
		return string(text) + failure, strings.Contains(string(text), part)
	})
}
