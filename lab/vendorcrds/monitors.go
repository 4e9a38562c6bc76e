package vendorcrds

import (
	"testing"

	"serin.dev/serin/lab"
)

// ServiceMonitors returns the Prometheus Operator's kind without its schema, which does for a kind that Serin only reads.
func ServiceMonitors(t testing.TB) lab.CRDs {
	t.Helper()
	return save(t, standIns("monitoring.coreos.com", "v1", []string{"ServiceMonitor"}))
}
