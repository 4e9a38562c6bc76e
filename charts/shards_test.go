package charts_test

import (
	"fmt"
	"testing"
)

func shards(c cluster) {
	// Helm has to come to the same name for the Lease as the controller, however untidy the selector.
	c.install("east", `canarySelector= shard  in ( north\, east\,east )\,!retired\, tier != db\,shard == east`)
	c.install("west", "canarySelector=shard=west")
	for _, shard := range []string{"east", "west"} {
		c.kubectl(fmt.Sprintf(orphan, shard), "create", "-n", "shop", "-f", "-")
		c.kubectl("", "label", "canary", shard, "-n", "shop", "shard="+shard)
	}
	field := func(c cluster, canary, path string) string {
		return c.kubectl("", "get", "canary", canary, "-n", "shop", "-o", "jsonpath={"+path+"}")
	}
	c.t.Run("east's controller takes its Lease and its Canary", func(t *testing.T) {
		c := cluster{t, c.lab}
		c.runController("east-serin")
		c.await("a status", func() bool { return field(c, "east", ".status.phase") != "" })
		c.expectNoRefusals("east-serin")
	})

	c.kubectl("", "patch", "canary", "west", "-n", "shop", "--type=merge", "-p", `{"metadata":{"finalizers":["finalizer.flagger.app"]}}`)
	c.uninstall("east")
	if got := field(c, "west", ".metadata.finalizers[0]") + field(c, "west", ".status"); got != "finalizer.flagger.app" {
		c.t.Errorf("east has touched west's Canary, whose finalizer and status are %q", got)
	}
	c.kubectl("", "patch", "canary", "west", "-n", "shop", "--type=merge", "-p", `{"metadata":{"finalizers":null}}`)
	c.kubectl("", "delete", "canary", "east", "west", "-n", "shop", "--timeout=20s")
}
