//go:build linux

package dist_test

import (
	"strings"
	"testing"
)

func TestTheChecksumsCoverEveryFile(t *testing.T) {
	u := newUser(t)
	verified := u.run(`cd "$DIST" && sha256sum --check --strict checksums.txt`)
	for file := range strings.FieldsSeq(u.run(`ls "$DIST"`)) {
		if file != "checksums.txt" && !strings.Contains(verified, file+": OK") {
			t.Errorf("%s has no checksum", file)
		}
	}
}

func TestTheKrewManifestLeadsToTheArchive(t *testing.T) {
	u := newUser(t)
	sum, archive, _ := strings.Cut(u.run(`cd "$DIST" && sha256sum "serin_${VERSION}_$PLATFORM.tar.gz"`), "  ")
	u.sees(`cat "$DIST/krew.yaml"`, "version: v"+*version, "/"+archive, "sha256: "+sum, "bin: serin")
	u.sees(`tar -xzf "$DIST/`+archive+`" LICENSE serin && ln -s serin kubectl-serin && kubectl-serin --help`, "kubectl serin [command]")
}

func TestEachProgramHasAnSBOMWithItsModules(t *testing.T) {
	u := newUser(t)
	for _, file := range []string{
		"serin_${VERSION}_$PLATFORM.tar.gz", "serin-controller_${VERSION}_$PLATFORM.oci",
		"serin-loadtester_${VERSION}_$PLATFORM.oci", "serin-cli_${VERSION}_$PLATFORM.oci",
	} {
		u.sees(`cat "$DIST/`+file+`.spdx.json"`, "SPDX-2.3", "pkg:golang/k8s.io/apimachinery@")
	}
}

func TestNoManifestHasAKeyOrAJob(t *testing.T) {
	u := newUser(t)
	kinds := u.run(`grep -h '^kind: ' "$DIST"/{install,hold,hold-v1beta1}.yaml`)
	if strings.Contains(kinds, "Secret") || strings.Contains(kinds, "Job") || !strings.Contains(kinds, "Deployment") {
		t.Errorf("everybody who applies the manifests gets:\n%s", kinds)
	}
	// The lab serves only v1beta1, so the other file is checked against that one.
	u.run(`sed 's|k8s.io/v1beta1$|k8s.io/v1|' "$DIST/hold-v1beta1.yaml" | diff - "$DIST/hold.yaml"`)
}

func TestTheChartsNameThisReleasesImages(t *testing.T) {
	u := newUser(t)
	u.sees(`helm show readme "$DIST/serin-$VERSION.tgz"`, "helm install", *image)
	u.sees(`helm template serin "$DIST/serin-$VERSION.tgz" --set loadtester.enabled=true`, *image+":"+*version, *image+"-loadtester:"+*version)
	if _, refusal, code := u.try(`helm template serin "$DIST/serin-$VERSION.tgz" --set image.repository=ghcr.io/fluxcd/flagger`); code == 0 || !strings.Contains(refusal, "Flagger's image") {
		t.Errorf("Flagger's image is not refused: %s", refusal)
	}

	u.sees(`tar -xzf "$DIST/serin-consul-$VERSION.tgz" && helm show readme serin-consul`, "helm install", *image)
	// An empty chart stands in for HashiCorp's, if the release was built without that.
	u.run(`[ -d serin-consul/charts/consul ] || { mkdir serin-consul/charts/consul
	  echo '{apiVersion: v2, name: consul, version: 2.0.3}' >serin-consul/charts/consul/Chart.yaml; }`)
	u.sees(`helm template mesh serin-consul -f serin-consul/values-primary.yaml`, *image+":"+*version, "-mesh-provider=consul")
}

func TestBadSettingsAreRefusedByNameBeforeAnythingIsBuilt(t *testing.T) {
	u := newUser(t).in(*checkout).with("IMAGE=", "MAKEFLAGS=")
	for _, setting := range []string{
		"dist VERSION=v1.2.3", "dist IMAGE=registry.test/serin:1.2.3", "dist PLATFORMS=linux/mips", "dist PLATFORMS=darwin/arm64",
		"dist DOWNLOADS=downloads.test", "dist SERIN_CONSUL_CHART=absent", "push IMAGE=",
	} {
		name, _, _ := strings.Cut(strings.Fields(setting)[1], "=")
		if _, refusal, code := u.try("make " + setting); code == 0 || !strings.HasPrefix(refusal, name+": ") {
			t.Errorf("make %s exited with %d: %s", setting, code, refusal)
		}
	}
	u.run("test -s dist/checksums.txt")
}
