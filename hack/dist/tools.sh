#!/usr/bin/env bash
# Prints the directory with the tools of make dist, which it installs from conda-forge on first use.
set -euo pipefail

# The CA roots and the time zones go into the images. The machine's own roots may include a company's.
packages=(goreleaser=2.11.2 ko=0.18.1 crane=0.21.6 syft=1.44.0 kubernetes-helm=4.2.0 actionlint=1.7.12 shellcheck=0.11.0 ca-certificates tzdata)
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/serin/dist-tools-$(cksum <<<"${packages[*]}" | cut -d ' ' -f 1)

if [[ ! -e $prefix/complete ]]; then
	if ! conda=$(type -P micromamba || type -P mamba || type -P conda); then
		echo "Put micromamba, mamba or conda on PATH. It installs ${packages[*]} into $prefix." >&2
		exit 1
	fi
	"$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" >&2
	touch "$prefix/complete"
fi
echo "$prefix"
