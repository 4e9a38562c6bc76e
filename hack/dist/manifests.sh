#!/usr/bin/env bash
# Renders the packaged chart for those who install without Helm. build.sh runs it.
set -euo pipefail

chart=dist/serin-$VERSION.tgz

# kubectl would run the uninstall hook at once. Helm's labels would mislead, as Helm manages none of this.
render() {
	helm template serin "$chart" --namespace serin-system --set uninstallHook.enabled=false "$@" |
		grep -vE '^# Source: |^ *(app.kubernetes.io/managed-by|helm.sh/chart): '
}

helm show crds "$chart" >dist/crds.yaml

# The hold's webhook needs a private key, which everybody who downloads the file would share. Its policy needs
# none, but kubectl apply would fail on the clusters that do not serve it. So the hold is a file of its own.
{
	cat <<-END
		# Serin $VERSION. Install it with: kubectl apply --server-side --force-conflicts -f install.yaml
		# Canaries with mode: InPlace, and StatefulSets, also need hold.yaml or hold-v1beta1.yaml.
		# Deleting this file's objects deletes the CRDs, and every Canary with them.
		apiVersion: v1
		kind: Namespace
		metadata: {name: serin-system}
	END
	cat dist/crds.yaml
	render --set hold=none
} >dist/install.yaml

hold() {
	render --set hold=policy --show-only templates/hold-policy.yaml --api-versions "admissionregistration.k8s.io/$1/MutatingAdmissionPolicy"
}
hold v1 >dist/hold.yaml
hold v1beta1 >dist/hold-v1beta1.yaml
