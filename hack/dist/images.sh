#!/usr/bin/env bash
# Builds the images as OCI archives, with their SBOMs. build.sh runs it.
set -euo pipefail

linux=$(grep -o 'linux/[a-z0-9]*' <<<"$PLATFORMS")
archive() { tar --create --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" "$@"; }

# ko and crane say that they publish and push, which would alarm whoever reads along.
quietly() {
	"$@" >"$WORK/tool.log" 2>&1 || {
		cat "$WORK/tool.log" >&2
		exit 1
	}
}

# Without Docker, ko takes its base only from a registry. This one is on loopback, and ends with the script.
start_registry() {
	crane registry serve --address 127.0.0.1:0 >"$WORK/registry.log" 2>&1 &
	trap 'kill $!' EXIT
	for _ in {1..600}; do
		sleep 0.1
		registry=127.0.0.1:$(sed -n 's/.*serving on port //p' "$WORK/registry.log")
		[[ $registry == *: ]] || return 0
	done
	echo "The registry on loopback did not start: $(cat "$WORK/registry.log")" >&2
	exit 1
}

# The base has CA roots, time zones, a user and /tmp, and no program.
push_base() {
	local root=$WORK/base platform
	mkdir -p "$root"/{etc/ssl/certs,usr/share,tmp}
	cp "$TOOLS/ssl/cacert.pem" "$root/etc/ssl/certs/ca-certificates.crt"
	cp -rL "$TOOLS/share/zoneinfo" "$root/usr/share/"
	echo 'serin:x:65532:65532::/tmp:/sbin/nologin' >"$root/etc/passwd"
	echo 'serin:x:65532:' >"$root/etc/group"
	chmod -R u=rwX,go=rX "$root"
	chmod 1777 "$root/tmp"
	archive --file "$WORK/base.tar" --directory "$root" etc tmp usr

	local manifests=()
	quietly crane append --oci-empty-base --new_layer "$WORK/base.tar" --new_tag "$registry/base:layer"
	for platform in $linux; do
		quietly crane mutate "$registry/base:layer" --set-platform "$platform" --env PATH=/usr/bin --tag "$registry/base:${platform#*/}"
		manifests+=(--manifest "$registry/base:${platform#*/}")
	done
	quietly crane index append "${manifests[@]}" --tag "$registry/base:all"
}

build() {
	local command=$1 suffix=$2
	local layout=$WORK/image$suffix name=serin${suffix:--controller}_$VERSION platform
	echo "Building $IMAGE$suffix:$VERSION"
	KO_DOCKER_REPO=$registry/image$suffix KO_DEFAULTBASEIMAGE=$registry/base:all quietly ko build "./cmd/$command" \
		--bare --tags "$VERSION" --platform "${linux//$'\n'/,}" --image-user 65532:65532 --sbom-dir "$layout.sbom" \
		--image-label "org.opencontainers.image.version=$VERSION,org.opencontainers.image.revision=$(git rev-parse HEAD),org.opencontainers.image.licenses=Apache-2.0"

	# The archive names the image as the chart does, for the tools that load it onto a node.
	crane pull --format oci --annotate-ref "$registry/image$suffix:$VERSION" "$layout"
	sed -i "s|$registry/image|$IMAGE|" "$layout/index.json"
	archive --file "dist/$name.oci.tar" --directory "$layout" oci-layout index.json blobs
	for platform in $linux; do
		mv "$layout.sbom/$command-${platform/\//-}.spdx.json" "dist/${name}_${platform/\//_}.oci.spdx.json"
	done
}

start_registry
push_base
build serin-controller ""
build serin-loadtester -loadtester
build serin -cli
