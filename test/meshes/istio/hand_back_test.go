package istio

import (
	"testing"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

func TestAfterACopyIsHandedBackHelmCanChangeAllThatSerinHadWritten(t *testing.T) {
	t.Parallel()
	for namespace, sized := range map[string]struct{ before, after string }{
		"copy-of-fixed-size": {"autoscaling.enabled=false,replicaCount=2", "autoscaling.enabled=false,replicaCount=3"},
		"copy-autoscaled":    {"autoscaling.minReplicas=2", "autoscaling.minReplicas=3"},
	} {
		t.Run(namespace, func(t *testing.T) {
			t.Parallel()
			web := newChart(t, namespace)
			web.deliverByHelm()
			web.editTemplate("additions.yaml", "{name: front}", "{name: web}") // the name of Serin's route
			web.upgrade("v1", sized.before)
			web.awaitPods(map[string]int{"v1": 2})

			web.canary.Annotations = map[string]string{"serin.dev/accept-adoption": "true"}
			web.canary.Spec.Mode, web.canary.Spec.Service.Hosts = flagger.ModeCopy, []string{"web"}
			web.adopt()
			// The hand-back then has a template to write too.
			web.push("v2")
			web.holdAt(flagger.Traffic{})
			web.deleteCanary()

			web.editTemplate("additions.yaml", "DENY", "SAMEORIGIN")
			web.editTemplate("service.yaml", "  selector:\n", "  selector:\n    tier: front\n")
			web.editTemplate("service.yaml", "{name: grpc, port: 50051}", "{name: grpc, port: 50052, targetPort: 50051}")
			web.editTemplate("service.yaml", "targetPort: 8080", "targetPort: 8090")
			web.upgrade("v3", sized.after, "podLabels.tier=front", "service.port=8090")
			web.awaitSpecs(false)
			web.awaitPods(map[string]int{"v3": 3})
		})
	}
}
