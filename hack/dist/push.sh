#!/usr/bin/env bash
# Pushes the images in dist/ to IMAGE, IMAGE-loadtester and IMAGE-cli.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ ! ${IMAGE:-} =~ ^[^/]+[.:][^/]+/|^localhost/ ]]; then
	echo "IMAGE: name the repository with its registry, as in make push IMAGE=registry.example.com/serin" >&2
	exit 2
fi
if [[ ! -f dist/serin-controller_$VERSION.oci.tar || ! -f dist/checksums.txt ]]; then
	echo "dist/ has no images of version $VERSION. Run make dist first, and give both commands the same VERSION." >&2
	exit 2
fi

tools=$(hack/dist/tools.sh)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for part in controller loadtester cli; do
	mkdir "$work/$part"
	tar -xf "dist/serin-${part}_$VERSION.oci.tar" -C "$work/$part"
	repository=$IMAGE-$part
	"$tools/bin/crane" push "$work/$part" "${repository%-controller}:$VERSION"
done
grep -qF "image: \"$IMAGE:$VERSION\"" dist/install.yaml ||
	echo "The charts in dist/ were built for another repository, so give them this one in their image values." >&2
