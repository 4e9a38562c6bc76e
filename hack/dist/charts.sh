#!/usr/bin/env bash
# Packages the charts, with this release's version and images as their defaults. build.sh runs it.
set -euo pipefail

mkdir "$WORK/charts"
for chart in serin serin-consul; do
	cp -r "charts/$chart" "$WORK/charts/"
	cp LICENSE "$WORK/charts/$chart/"
done
# An earlier helm dependency build leaves these in a checkout.
rm -rf "$WORK"/charts/serin-consul/{charts,Chart.lock,.gitignore}
grep -rl localhost/serin "$WORK/charts" | xargs sed -i "s|localhost/serin|$IMAGE|g"
helm package "$WORK/charts/serin" --version "$VERSION" --app-version "$VERSION" --destination dist

# A dependency without a repository is taken from the chart's own directory charts/.
umbrella=$WORK/charts/serin-consul
mkdir "$umbrella/charts"
tar -xzf "dist/serin-$VERSION.tgz" -C "$umbrella/charts"
sed -i -E -e "s/^(version|appVersion): .*/\1: $VERSION/" -e "/^- name: serin$/{n;s/version: .*/version: $VERSION/}" \
	-e '\|repository: file://|d' "$umbrella/Chart.yaml"
if [[ -n ${SERIN_CONSUL_CHART:-} ]]; then
	cp -r "$SERIN_CONSUL_CHART" "$umbrella/charts/consul"
	helm package "$umbrella" --destination dist
else
	# Helm packages no chart that lacks a dependency.
	tar -czf "dist/serin-consul-$VERSION.tgz" --owner=0 --group=0 -C "$WORK/charts" serin-consul
	echo "SERIN_CONSUL_CHART is not set, so serin-consul lacks HashiCorp's chart. Its README says how to add it."
fi
