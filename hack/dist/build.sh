#!/usr/bin/env bash
# Checks the settings of make dist, and builds each part of a release into dist/.
set -euo pipefail
cd "$(dirname "$0")/../.."

refuse() {
	echo "$*" >&2
	exit 2
}

export VERSION=${VERSION:-}
export IMAGE=${IMAGE:-localhost/serin}
export DOWNLOADS=${DOWNLOADS:-http://localhost:8000}
export PLATFORMS=${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64}
PLATFORMS=${PLATFORMS//,/ }

[[ $(uname) == Linux ]] || refuse "make dist needs Linux. Elsewhere, make build and make image build the CLI and the controller's image."
[[ -e .git ]] || refuse "make dist dates its files by the last commit, so run it in a clone and not in an unpacked archive."
[[ $VERSION =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] ||
	refuse "VERSION: '$VERSION' cannot name both a chart and an image. Write it like 1.2.3 or 1.2.3-rc.1, without a v."
[[ $IMAGE =~ ^[a-z0-9.-]+(:[0-9]+)?(/[a-z0-9._-]+)+$ ]] ||
	refuse "IMAGE: '$IMAGE' is not a repository. Write it like registry.example.com/serin, in lower case and without a tag."
[[ $DOWNLOADS =~ ^https?://[^[:space:]]*[^/]$ ]] ||
	refuse "DOWNLOADS: '$DOWNLOADS' must be the URL that will serve the files of dist/, without a slash at its end."
for platform in $PLATFORMS; do
	[[ $platform =~ ^(linux|darwin|windows)/(amd64|arm64)$ ]] ||
		refuse "PLATFORMS: '$platform' is unknown. Join linux, darwin or windows with amd64 or arm64, as in linux/amd64."
done
[[ $PLATFORMS == *linux/* ]] || refuse "PLATFORMS: the images need a Linux platform. Add linux/amd64 or linux/arm64."
[[ -z ${SERIN_CONSUL_CHART:-} || -f $SERIN_CONSUL_CHART/Chart.yaml ]] ||
	refuse "SERIN_CONSUL_CHART: '$SERIN_CONSUL_CHART' has no Chart.yaml. Name the directory that helm pull --untar made."

TOOLS=$(hack/dist/tools.sh)
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
SOURCE_DATE_EPOCH=$(git log -1 --format=%ct)
export TOOLS WORK SOURCE_DATE_EPOCH PATH=$TOOLS/bin:$PATH

rm -rf dist
mkdir dist
for part in charts manifests cli images; do
	echo "== $part"
	"hack/dist/$part.sh"
done
(cd dist && sha256sum -- * >"$WORK/checksums.txt")
mv "$WORK/checksums.txt" dist/
echo "Serin $VERSION is in dist/, and its charts and install.yaml name the image $IMAGE:$VERSION."
