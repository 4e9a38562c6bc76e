package dashboard_test

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	serin "serin.dev/serin/api/serin/v1alpha1"
	"serin.dev/serin/internal/cli/dashboard/login/logintest"
)

// logInAs follows a link to the provider, presses a person's button there, and waits to be back.
func (t *tab) logInAs(person, link string) {
	t.Helper()
	evaluate[int](t, "setTimeout(() => location.assign(%q))", link)
	for _, step := range []string{
		fmt.Sprintf("{ const button = document.getElementById(%q); setTimeout(() => button?.click()); Boolean(button) }", person),
		fmt.Sprintf("document.getElementById('user')?.textContent === 'oidc:%s@example.com'", person),
	} {
		t.await(step, func() (string, bool) {
			done, err := chromedp.Run(t.ctx, chromedp.Evaluate[bool](step)) // it fails between two pages
			return fmt.Sprint(err), done
		})
	}
}

func TestPeopleLogInAndSeeAndDoWhatTheirOwnRolesAllow(t *testing.T) {
	shop := newScene(t)
	bank := inNamespace(t, shop.namespace+"-bank")
	bank.stage("vault", releasing(`group: {name: money, revision: bbb, joinedAt: "2026-01-01T00:00:00.000000Z"}`))
	bank.apply("{apiVersion: serin.dev/v1alpha1, kind: CanaryGroup, metadata: {name: money}, spec: {members: [{name: vault}, {name: ledger}]}}")
	shop.bind("RoleBinding", "ClusterRole", "approver", "Group", "oidc:"+shop.namespace)
	shop.bind("ClusterRoleBinding", "ClusterRole", "viewer", "User", "oidc:carl@example.com")
	shop.grant("configs", "User", "oidc:carl@example.com", `{apiGroups: [""], resources: [configmaps], verbs: [get]}`)
	bank.grant("look", "User", "oidc:bob@example.com", `{apiGroups: [flagger.app], resources: [canaries], verbs: [list, watch]},
		{apiGroups: [serin.dev], resources: [canarycommands], verbs: [create]}`)
	cart := app{name: "cart", tag: "1.0", errorRate: "0", pool: "1", password: "p", analysis: "{interval: 1s, steps: [{weight: 10, duration: 1h}]}"}
	shop.deploy(cart)
	shop.startController("-namespace=" + shop.namespace)
	url := shop.install(map[string]logintest.Claims{"ann": {"groups": []string{shop.namespace}}, "bob": {}, "carl": {}}, "dashboard.readConfigMaps=true")

	// Carl follows an alert's link. He may look everywhere, and may read the shop's ConfigMaps.
	page := shop.open(url + "/icon.svg")
	page.logInAs("carl", url+"/#/"+bank.namespace+"/group/money")
	page.seesOnly("#members h2", "vault | ledger")
	evaluate[string](page, "location.hash = '#/%s/cart'", shop.namespace)
	shop.awaitStatus(cart, "adopted", adopted)
	cart.tag, cart.pool = "2.0", "2"
	shop.deployAtOnce(cart)
	page.sees("#canary-side", "10%", "1 ready")
	page.sees("#changes ins", "cart:2.0", "size = 2")
	page.seesOnly("[data-offer]", "")

	// What may no longer be read leaves the open page.
	shop.denyTheDashboardConfigMaps()
	page.sees("#changes", "cart:2.0", "dashboard.readConfigMaps")

	// Ann logs in in another window, and this one never shows her what was read for Carl.
	// She may steer in one namespace, and may read no ConfigMap there.
	page.watchFor(`document.getElementById('user').textContent.includes('ann') && document.body.textContent.includes('readConfigMaps')`)
	shop.open(url+"/icon.svg").logInAs("ann", url+"/auth/login")
	evaluate[bool](page, "document.dispatchEvent(new Event('visibilitychange'))")
	page.sees("#user", "ann")
	page.sees("#changes", "cart:2.0", `"oidc:ann@example.com" may not get configmaps`)
	page.neverSawIt()
	page.seesOnly(".row b", "cart")
	page.click("[data-offer=abort]")
	page.press("too slow" + kb.Enter)
	page.sees("#history", "Aborted at step 1 by oidc:ann@example.com", "too slow")

	evaluate[string](page, "location.hash = '#/%s/vault'", bank.namespace)
	page.sees("main", "There is no Canary")
	evaluate[string](page, "location.hash = '#/%s/group/money'", bank.namespace)
	page.sees("main", "There is no group")

	// Bob may only look, since he could not read an order's answer. He sees the bank's Canaries but not its groups, until he may not.
	page.click("#logout")
	page.sees("#alarm", "Your session has ended.")
	page.holds("!document.querySelector('.row')")
	page.logInAs("bob", evaluate[string](page, "document.getElementById('login').href"))
	page.sees(".title", "money", "The CanaryGroup itself cannot be read", "You may look, but not give orders here.")
	page.seesOnly("#members h2", "vault")
	page.seesOnly(".row b", "vault | money")
	page.click("#members a")
	page.sees("#canary-side", "25%")
	page.seesOnly("[data-offer]", "")

	bank.must(admin.Delete(t.Context(), bank.parse("{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: look}}")))
	removed := time.Now()
	page.sees("main", "There is no Canary")
	page.seesOnly(".row b", "")
	t.Log("the right outlasted its removal by", time.Since(removed))
}

// caller uses the dashboard's API with a person's session, as the page does.
type caller struct {
	*scene
	url    string
	client *http.Client
}

func (s *scene) callerOf(url, person string) caller {
	jar, err := cookiejar.New(nil)
	s.must(err)
	// The gateway and the provider are this story's own.
	c := caller{s, url, &http.Client{Jar: jar, Timeout: waitTimeout, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}}
	if person != "" {
		_, _, provider := c.call(url+"/auth/login", "", "")
		c.call(provider+"&person="+person, "", "")
	}
	return c
}

func (c caller) call(url, origin, body string) (code int, text, endedAt string) {
	c.Helper()
	request, err := http.NewRequestWithContext(c.Context(), map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == ""], url, strings.NewReader(body))
	c.must(err)
	if origin != "" {
		request.Header.Set("Origin", origin)
	}
	response, err := c.client.Do(request)
	c.must(err)
	read, err := io.ReadAll(response.Body)
	c.must(err)
	c.must(response.Body.Close())
	return response.StatusCode, string(read), response.Request.URL.String()
}

func (c caller) expect(path, origin, body string, wantCode int, wantText string) {
	c.Helper()
	if code, text, _ := c.call(c.url+path, origin, body); code != wantCode || !strings.Contains(text, wantText) {
		c.Errorf("%s from %q: got %d %q, want %d %q", path, origin, code, text, wantCode, wantText)
	}
}

// listen opens the stream of updates, until the story ends.
func (c caller) listen() *bufio.Scanner {
	c.Helper()
	request, err := http.NewRequestWithContext(c.Context(), http.MethodGet, c.url+"/api/updates", nil)
	c.must(err)
	response, err := c.client.Do(request)
	c.must(err)
	c.Cleanup(func() { _ = response.Body.Close() })
	return bufio.NewScanner(response.Body)
}

func (c caller) hears(stream *bufio.Scanner, want string) {
	c.Helper()
	for !strings.Contains(stream.Text(), want) {
		if !stream.Scan() {
			c.Fatalf("the stream ended without %s: %v", want, stream.Err())
		}
	}
}

func TestTheServerItselfHoldsEachPersonToTheirRightsAndTheirSession(t *testing.T) {
	s := newScene(t)
	s.stage("web", releasing(""))
	s.bind("RoleBinding", "Role", "approver", "User", "oidc:cleo@example.com")
	s.bind("RoleBinding", "Role", "viewer", "User", "oidc:dan@example.com")
	s.startController("-namespace=" + s.namespace)
	url := s.install(map[string]logintest.Claims{"cleo": {}, "dan": {}, "gus": {}, "eve": {"groups": "system:masters"}},
		"namespace="+s.namespace, "dashboard.sessionLength=20s", "dashboard.oidc.groupsPrefix=")
	web := s.reference("web")
	s.must(admin.Get(t.Context(), client.ObjectKeyFromObject(web), web))
	order := fmt.Sprintf(`[{"namespace": %q, "canary": "web", "uid": %q, "action": "retry", "revision": "a", "by": "somebody else"}]`, s.namespace, web.GetUID())
	changes := "/api/changes?from=aaa&to=bbb&canary=" + s.namespace + "/web"

	nobody := s.callerOf(url, "")
	nobody.expect("/healthz", "", "", 200, "")
	nobody.expect("/api/updates", "", "", 401, "not logged in")
	nobody.expect("/api/orders", url, order, 401, "not logged in")

	dan := s.callerOf(url, "dan")
	dan.expect("/api/orders", url, order, 403, `"oidc:dan@example.com" may not create canarycommands`)

	cleo := s.callerOf(url, "cleo")
	for _, origin := range []string{"", "null", "https://127.0.0.1:1", "https://site.example"} {
		cleo.expect("/api/orders", origin, order, 403, "only from its own page")
	}
	cleo.expect("/api/orders", url, order, 409, "Cannot retry")
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(serin.GroupVersion.WithKind("CanaryCommandList"))
	s.must(admin.List(t.Context(), list, client.InNamespace(s.namespace)))
	if stored := fmt.Sprint(list.Items); len(list.Items) != 1 || !strings.Contains(stored, "by:oidc:cleo@example.com") {
		t.Fatalf("the stored orders are %s", stored)
	}
	const logged = `"user":"oidc:%s@example.com","canary":"%s/web","action":"retry","command":%q,"result":%q`
	for _, want := range []string{fmt.Sprintf(logged, "dan", s.namespace, "", "Failed"), fmt.Sprintf(logged, "cleo", s.namespace, list.Items[0].GetName(), "Refused")} {
		if !strings.Contains(s.logged.String(), want) {
			t.Errorf("the log lacks %s:\n%s", want, &s.logged)
		}
	}

	// While the API server is slow to tell Gus's rights, his stream lives on and says why it has nothing.
	gus := s.callerOf(url, "gus")
	s.apiValve.Lock()
	flow := sync.OnceFunc(s.apiValve.Unlock)
	defer flow()
	stream := gus.listen()
	if !stream.Scan() || stream.Text() != "" {
		t.Errorf("the stream begins with %q, and not with a sign of life", stream.Text())
	}
	gus.hears(stream, "the API server is slow to answer")
	flow()
	gus.hears(stream, `"loaded":true`)

	// A claim cannot make anyone an administrator. The stream ends by itself, with the session.
	eve := s.callerOf(url, "eve")
	eve.expect(changes, "", "", 404, "There is no such Canary.")
	eve.expect("/api/orders", url, order, 404, "is gone")
	if code, stream, _ := eve.call(url+"/api/updates?canary="+s.namespace+"/web", "", ""); code != 200 || !strings.Contains(stream, `"loaded":true`) || strings.Contains(stream, "web") {
		t.Errorf("without a right, the stream has %d %s", code, stream)
	}
	eve.expect("/api/updates", "", "", 401, "not logged in")
}
