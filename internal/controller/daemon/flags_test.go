package daemon

import (
	"io"
	"strings"
	"testing"
)

func TestEveryFlagOfFlaggersIsTakenWithOneDashOrTwo(t *testing.T) {
	const line = `-kubeconfig=a -master=b -kubeconfig-qps=5 -kubeconfig-burst=6 -kubeconfig-service-mesh=c -namespace=shop -mesh-provider=linkerd
		-metrics-server=http://127.0.0.1:1 -control-loop-interval=5s -threadiness=3 -selector-labels=app,team -include-label-prefix=*
		-enable-config-tracking=false -no-cross-namespace-refs=true -ingress-annotations-prefix=custom.io -ingress-class=edge
		-enable-leader-election=true -leader-election-namespace=ops -port=9000 -log-level=info -zap-encoding=console -zap-replace-globals
		-slack-url=http://127.0.0.1:1 -slack-token=t -slack-proxy-url=http://127.0.0.1:1 -slack-user=u -slack-channel=c
		-msteams-url=http://127.0.0.1:1 -msteams-proxy-url=http://127.0.0.1:1 -event-webhook=http://127.0.0.1:1 -cluster-name=east -v=0`
	for _, dash := range []string{"", "-"} {
		args := strings.Fields(line)
		for i := range args {
			args[i] = dash + args[i]
		}
		c, err := parseFlags(args, io.Discard)
		if o := c.controller; err != nil || o.Namespace != "shop" || o.TrackConfigs || len(o.Workload.SelectorLabels) != 2 {
			t.Errorf("got %+v, %v", o, err)
		}
	}
}

func TestABadFlagIsNamedWithTheWayOut(t *testing.T) {
	for args, want := range map[string]string{
		"-mesh-provider=istoi":          `-mesh-provider: there is no router for "istoi"; use one of`,
		"-enable-config-tracking false": "write a boolean one as -name=false",
		"-threadiness=0":                "-threadiness: use 1 or more",
		"-drain-delay=-1s":              "-drain-delay: use a duration of 0 or more",
		"-canary-selector=shard:a":      "write it as for kubectl --selector",
		"-memory-limit=512":             "-memory-limit: is less than 1Mi",
		"-port=http":                    `-port: "http" is not a port`,
	} {
		var said strings.Builder
		if code := Main(t.Context(), strings.Fields(args), io.Discard, &said); code != 2 || !strings.Contains(said.String(), want) {
			t.Errorf("%s: exit code %d, and %q", args, code, said.String())
		}
	}
}

func TestAShardHasOneLeaseHoweverItsSelectorIsWritten(t *testing.T) {
	lease := func(selector string) string {
		c, err := parseFlags([]string{"-canary-selector=" + selector}, io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		return leaseOf(c.controller.Selector)
	}
	if got := lease(" "); got != "flagger-leader-election" {
		t.Errorf("the Lease for all Canaries is %s", got)
	}
	plain := lease("team in (a,b),tier=web,tier!=db")
	if untidy := lease("tier != db, tier == web, team in (b, a, b), tier=web"); untidy != plain {
		t.Errorf("the same selector has the Leases %s and %s", plain, untidy)
	}
	if lease("team notin (a,b),tier=web,tier!=db") == plain {
		t.Errorf("two selectors share the Lease %s", plain)
	}
}
