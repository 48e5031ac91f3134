name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yaml

  publish:
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the release notes list the commits since the last tag
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
          cache: false # nothing that another run wrote goes into a release
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: "~> v2"
          # Five cold builds of Kubernetes' validation come near the default time limit.
          args: release --clean --timeout 110m
        env:
          GITHUB_TOKEN: ${{ github.token }}
          # A tag such as v1 may be on the same commit.
          GORELEASER_CURRENT_TAG: ${{ github.ref_name }}
