#!/usr/bin/env bash
# Builds the CLI's archives, their SBOMs and the krew manifest. build.sh runs it.
set -euo pipefail

# GoReleaser takes neither its targets nor its directory from a variable.
targets=$(xargs <<<"$PLATFORMS" | tr '/ ' '_,')
sed -e "s|^  targets: .*|  targets: [$targets]|" -e "s|^dist: .*|dist: $WORK/cli|" .goreleaser.yaml >"$WORK/goreleaser.yaml"

# A snapshot needs no tag and no remote, and publishes nothing.
goreleaser release --snapshot --config "$WORK/goreleaser.yaml" --timeout 3h
find "$WORK/cli" -maxdepth 1 -type f -name 'serin_*' -exec mv -t dist {} +
mv "$WORK/cli/krew/serin.yaml" dist/krew.yaml
