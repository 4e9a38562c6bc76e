name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  # This job runs other projects' programs, so it may write nothing.
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: read
    outputs:
      image: ${{ steps.names.outputs.image }}
      version: ${{ steps.names.outputs.version }}
    steps:
    - uses: actions/checkout@v5
      with: {persist-credentials: false}
    - uses: actions/setup-go@v6
      with: {go-version-file: go.mod, cache: false}

    - name: Name the release
      id: names
      run: |
        echo "image=ghcr.io/${GITHUB_REPOSITORY,,}" >>"$GITHUB_OUTPUT"
        echo "version=${GITHUB_REF_NAME#v}" >>"$GITHUB_OUTPUT"

    - name: Fetch HashiCorp's chart
      run: |
        tools=$(hack/dist/tools.sh)
        version=$(sed -n '/^- name: consul$/{n;s/.*version: //p}' charts/serin-consul/Chart.yaml)
        "$tools/bin/helm" pull consul --repo https://helm.releases.hashicorp.com --version "$version" --untar --untardir "$RUNNER_TEMP"

    - name: Build and test
      env:
        IMAGE: ${{ steps.names.outputs.image }}
        VERSION: ${{ steps.names.outputs.version }}
        DOWNLOADS: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
        SERIN_CONSUL_CHART: ${{ runner.temp }}/consul
      run: |
        make dist
        # The test runs the images in user namespaces, which Ubuntu restricts.
        sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
        go test -count 1 -timeout 30m ./test/dist -checkout "$PWD" -image "$IMAGE" -version "$VERSION"

    - uses: actions/upload-artifact@v4
      with: {name: dist, path: dist, if-no-files-found: error, compression-level: 0}

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write
      packages: write
    env:
      IMAGE: ${{ needs.build.outputs.image }}
      VERSION: ${{ needs.build.outputs.version }}
    steps:
    - uses: actions/checkout@v5
      with: {persist-credentials: false}
    - uses: actions/download-artifact@v5
      with: {name: dist, path: dist}
    - uses: docker/setup-qemu-action@v3
    - uses: docker/setup-buildx-action@v3
    - uses: docker/login-action@v3
      with:
        registry: ghcr.io
        username: ${{ github.actor }}
        password: ${{ github.token }}

    # This comes first, as it is the only step that can still fail to build.
    - name: Push the load tester with tools
      run: >-
        docker buildx build --push --platform linux/amd64,linux/arm64 --file Dockerfile.loadtester
        --build-arg "VERSION=$VERSION" --tag "$IMAGE-loadtester:$VERSION-tools" .

    - name: Push the images and the charts
      run: |
        make push
        tools=$(hack/dist/tools.sh)
        for chart in serin serin-consul; do
          "$tools/bin/helm" push "dist/$chart-$VERSION.tgz" "oci://$IMAGE/charts" --registry-config "$HOME/.docker/config.json"
        done

    - name: Create the release
      env:
        GH_TOKEN: ${{ github.token }}
      run: |
        prerelease=false
        [[ $VERSION != *-* ]] || prerelease=true
        gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --prerelease="$prerelease" --title "Serin $VERSION" \
          --notes "[What has changed]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/CHANGELOG.md)"
