package dashboard_test

import (
	"errors"
	"fmt"
	"testing"

	"serin.dev/serin/lab"
	"serin.dev/serin/lab/consulmesh"
	"serin.dev/serin/lab/kubelet"
)

// meshApp has its tag left open. Its pods consent to the other namespace, which plays the other cluster.
const meshApp = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: {
	metadata: {labels: {app: web, serin.dev/service: web},
		annotations: {consul.hashicorp.com/connect-inject: "true", consul.hashicorp.com/service-meta-serin-allow-from-namespaces: "*"}},
	spec: {containers: [{name: app, image: "web:%s", ports: [{name: http, containerPort: 9898}]}]}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {serin.dev/service: web}, ports: [{name: http, port: 9898}]}}
---
{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: web}, spec: {
	provider: consul, targetRef: {apiVersion: apps/v1, kind: Deployment, name: web},
	service: {port: 9898, consul: {failover: {datacenters: [east, west]}}}, analysis: {interval: 1s, steps: [{weight: 30, approval: true}]}}}`

func TestTheDatacentersCardFollowsTwoFederatedConsulServers(t *testing.T) {
	east := newScene(t)
	west := inNamespace(t, east.namespace+"-west")
	west.join("west", east.join("east", nil))
	address, _ := east.serve("-n", east.namespace)
	page := east.open(address)
	page.openCanary("web")
	page.sees("#datacenters [data-key=east]", "(this one)", "Initialized", "web:1")
	page.sees("#datacenters [data-key=west]", "Initialized", "web:1")

	west.apply(fmt.Sprintf(meshApp, "2"))
	page.sees("#datacenters [data-key=west]", "has the turn", "30%")
	east.apply(fmt.Sprintf(meshApp, "2"))
	page.sees("#datacenters [data-key=east]", "waits for its turn")
	page.sees("#sentence", "west is releasing web:2")

	// An undo looks like success in the datacenter that made it, and from the other.
	west.command("web", "promote")
	page.sees("#datacenters [data-key=east]", "has the turn", "30%")
	east.command("web", "promote")
	for name, datacenter := range map[string]*scene{"west": west, "east": east} {
		row := "#datacenters [data-key=" + name + "]"
		page.sees(row, "Succeeded", "web:2")
		datacenter.command("web", "undo")
		page.seesOnly(row+" .pill.good", "Restored")
	}

	defer cluster.Kubelet.MakeUnready(kubelet.PodsOf(east.namespace, "web-primary", ""))()
	page.sees("#datacenters [data-key=east]", "its callers go to other datacenters")
}

// join makes the namespace a datacenter, with a Consul server and a controller of its own, and deploys the app there.
func (s *scene) join(datacenter string, primary *lab.Consul) *lab.Consul {
	s.Helper()
	consul, err := cluster.StartConsul(s.Context(), lab.ConsulOptions{Datacenter: datacenter, Primary: primary})
	if errors.Is(err, lab.ErrUnavailable) {
		lab.SkipForMissingProgram(s, err.Error())
	}
	s.must(err)
	s.Cleanup(consul.Kill)
	_, err = consulmesh.StartRegistrar(s.Context(), cluster.Client, consul.Client, s.namespace)
	s.must(err)
	s.apply(fmt.Sprintf(meshApp, "1"))
	s.startController("-namespace="+s.namespace, "-consul-address="+consul.Address)
	return consul
}
