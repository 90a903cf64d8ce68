name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  REGISTRY: ghcr.io

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      - name: Let the tests make a network namespace
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make test

  publish:
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      - uses: docker/setup-buildx-action@v3
      - name: Name the version, the image and the chart
        run: |
          version=${GITHUB_REF_NAME#v}
          if ! grep -qxF "appVersion: $version" charts/refnudge/Chart.yaml; then
            echo "::error::The tag is $GITHUB_REF_NAME, but appVersion in charts/refnudge/Chart.yaml is not $version"
            exit 1
          fi
          # A registry takes no capitals.
          owner=$REGISTRY/${GITHUB_REPOSITORY_OWNER,,}
          printf '%s\n' "VERSION=$version" "IMAGE=$owner/refnudge" "CHARTS=oci://$owner/charts" >>"$GITHUB_ENV"
          echo "$PWD/.tools/bin" >>"$GITHUB_PATH"
      - name: Build the archives and the chart
        run: make dist
      # Helm uses Docker's login too.
      - uses: docker/login-action@v3
        with:
          registry: ${{ env.REGISTRY }}
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Publish the image
        run: >-
          make image BUILDER='docker buildx' PLATFORM=linux/amd64,linux/arm64
          BUILD_FLAGS="--push --label org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - name: Publish the chart
        run: helm push "dist/refnudge-$VERSION.tgz" "$CHARTS"
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes --prerelease=${{ contains(github.ref_name, '-') }}
