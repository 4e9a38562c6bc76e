# The CLI's part of make dist. hack/dist/cli.sh runs it, and sets dist and targets.
version: 2
project_name: serin
dist: dist
snapshot:
  version_template: "{{ .Env.VERSION }}"
changelog: {disable: true}
# One file has the checksums of all parts.
checksum: {disable: true}

builds:
- main: ./cmd/serin
  targets: [go_first_class]
  env: [CGO_ENABLED=0]
  flags: [-trimpath]
  ldflags: ["-s -w -X serin.dev/serin/internal/version.stamped={{ .Version }}"]
  mod_timestamp: "{{ .CommitTimestamp }}"

archives:
- name_template: "serin_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
  format_overrides:
  - {goos: windows, formats: [zip]}
  files:
  - {src: LICENSE, info: {mtime: "{{ .CommitDate }}"}}

sboms:
- artifacts: archive
  documents: ["{{ .ArtifactName }}.spdx.json"]
  # The default arguments ask other servers about each module.
  args: [$artifact, --output, spdx-json=$document]
  env: [SYFT_CHECK_FOR_APP_UPDATE=false]

krews:
- name: serin
  short_description: See and steer canary releases
  description: Shows, explains and steers the releases of Serin, a progressive-delivery controller that serves Flagger's API.
  homepage: "{{ .Env.DOWNLOADS }}"
  url_template: "{{ .Env.DOWNLOADS }}/{{ .ArtifactName }}"
  skip_upload: true
