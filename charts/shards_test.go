package charts_test

import "fmt"

func shards(c cluster) {
	// Helm has to come to the same name for the Lease as the controller, however untidy the selector.
	c.install("east", `canarySelector= shard  in ( north\, east\,east )\,!retired\, tier != db\,shard == east`)
	c.install("west", "canarySelector=shard=west")
	c.runController("east-serin")
	for _, shard := range []string{"east", "west"} {
		c.kubectl(fmt.Sprintf(orphan, shard), "create", "-n", "shop", "-f", "-")
		c.kubectl("", "label", "canary", shard, "-n", "shop", "shard="+shard)
	}
	field := func(canary, path string) string {
		return c.kubectl("", "get", "canary", canary, "-n", "shop", "-o", "jsonpath={"+path+"}")
	}
	c.await("east's Canary to get a status", func() bool { return field("east", ".status.phase") != "" })
	c.expectNoRefusals("east-serin")

	c.kubectl("", "patch", "canary", "west", "-n", "shop", "--type=merge", "-p", `{"metadata":{"finalizers":["finalizer.flagger.app"]}}`)
	c.uninstall("east")
	if got := field("west", ".metadata.finalizers[0]") + field("west", ".status"); got != "finalizer.flagger.app" {
		c.t.Errorf("east has touched west's Canary, whose finalizer and status are %q", got)
	}
	c.uninstall("west")
	c.kubectl("", "delete", "canary", "east", "west", "-n", "shop", "--timeout=20s")
}
