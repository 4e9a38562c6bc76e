#!/bin/sh
# Regenerates the deepcopy functions and the CRDs from the types in api/, the chart's copy of the CRDs, and docs/reference.
set -eu
cd "$(dirname "$0")/.."

# controller-gen is pinned in a module of its own, which keeps its dependencies out of go.mod.
controller_gen=$(go -C tools tool -n controller-gen)

# Flagger's thresholds are fractions, which controller-gen calls dangerous.
"$controller_gen" paths=./api/... object crd:allowDangerousTypes=true output:crd:dir=config/crd

# Kubernetes 1.34 does not enforce "format: int32", and one stored number that overflows makes
# every list of its kind undecodable. So each such field gets the bounds that it lacks.
for crd in config/crd/*.yaml; do
	awk '
		/^ *format: int32$/ { needs_min = needs_max = 1; indent = $0; sub(/format.*/, "", indent) }
		/^ *maximum: / { needs_max = 0 }
		/^ *minimum: / { needs_min = 0 }
		/^ *type: integer$/ {
			if (needs_max) print indent "maximum: 2147483647"
			if (needs_min) print indent "minimum: -2147483648"
			needs_min = needs_max = 0
		}
		{ print }
	' "$crd" >"$crd.tmp"
	mv "$crd.tmp" "$crd"
done

# Helm packages only what is inside the chart.
rm -f charts/serin/crds/*.yaml
cp config/crd/*.yaml charts/serin/crds/

# Last, as it reads the CRDs.
go run ./hack/reference
