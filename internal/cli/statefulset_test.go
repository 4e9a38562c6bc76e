package cli_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	flagger "serin.dev/serin/api/flagger/v1beta1"
)

const (
	dbApp = `---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 3
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: app, image: "db:1.0", ports: [{name: http, containerPort: 8080}]}]}
---
{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {clusterIP: None, selector: {app: db}, ports: [{name: peers, port: 7000}]}}
`
	dbClients = `---
{apiVersion: v1, kind: Service, metadata: {name: store}, spec: {selector: {app: db}, ports: [{name: http, port: 80, targetPort: http}]}}
`
)

func TestInitProposesACanaryForAStatefulSetInFiles(t *testing.T) {
	d, app := offline(t), saved(t, dbApp+dbClients)
	canary := saved(t, d.serin("init", app).prints("spec: provider: istio", "kind: StatefulSet, name: db", "service: name: store port: 80 analysis:").stdout)
	d.serin("lint", "--strict", app, canary).printsStderr(0, "0 errors")
	d.serin("render", app, canary, "--weight", "20").prints("host: store-canary weight: 20")
	d.serin("simulate", canary, "--rps", "200", "--canary-errors", "20%", "--releases", "3").prints("good as written 0.0%", "bad as written 100.0%")

	d.serin("init", saved(t, dbApp)).prints("port: 7000 headless: true").printsStderr(0, "the Service db has to keep all pods")
	d.serin("init", app, "--mode", "Copy").printsStderr(1, "--mode: a copy of a StatefulSet")
	d.serin("init", saved(t, strings.Replace(dbApp, "replicas: 3", "replicas: 1", 1))).printsStderr(0, "fewer than 2 replicas")
	d.serin("init", saved(t, strings.Replace(dbApp, "replicas: 3", "updateStrategy: {type: OnDelete}", 1))).printsStderr(1, "to do: spec.targetRef cannot be released", "OnDelete")

	both := saved(t, webApp+webService+dbApp+dbClients)
	d.serin("init", both).prints("kind: Deployment, name: web")
	d.serin("init", "-f", both, "db").prints("kind: StatefulSet, name: db")
	d.serin("init", "-f", both, "sts/web").printsStderr(1, "the files have no StatefulSet web")
}

func TestAStatefulSetInTheClusterIsProposedAndShown(t *testing.T) {
	d := newUser(t)
	for _, document := range strings.Split(dbApp+dbClients, "---\n")[1:] {
		var object unstructured.Unstructured
		must(t, yaml.Unmarshal([]byte(document), &object.Object))
		must(t, d.admin.Create(t.Context(), &object))
	}
	d.serin("init", "deploy/db").printsStderr(1, "there is no Deployment db")
	d.serin("init", "statefulset/db").prints("kind: StatefulSet, name: db")

	var canary flagger.Canary
	d.serin("init", "db").prints("kind: StatefulSet, name: db", "name: store").decode(&canary)
	must(t, d.admin.Create(t.Context(), &canary))
	d.report(&canary, progressing+"partition: {revision: new, ordinals: [2], stableOrdinals: [0, 1]}")
	d.serin("status", "db").prints("Partition canary db-2; stable db-0, db-1", "Pods StatefulSet 0 of 3 ready")
}
