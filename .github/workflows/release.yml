name: Release

# A tag publishes. A run by hand builds and smoke-tests, and publishes nothing.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          package-manager-cache: false
      - name: The tag is the version, and the changelog has it
        if: github.event_name == 'push'
        run: |
          version=$(node -p 'require("./package.json").version')
          test "$GITHUB_REF_NAME" = "v$version"
          grep -qxF "## $version" CHANGELOG.md
      - run: npm test
      - run: npm run release
        env:
          ATOMIC_RELEASES_URL: ${{ github.server_url }}/${{ github.repository }}/releases
          ATOMIC_VERSION_PING_URL: ${{ vars.ATOMIC_VERSION_PING_URL }}
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release
          compression-level: 0

  smoke:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: linux-x64-musl, runner: ubuntu-24.04 }
          - { target: linux-arm64-musl, runner: ubuntu-24.04-arm }
          - { target: darwin-x64, runner: macos-15-intel }
          - { target: darwin-arm64, runner: macos-15 }
          - { target: windows-x64, runner: windows-2025 }
    name: smoke (${{ matrix.target }})
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: dist/release
      - if: ${{ !endsWith(matrix.target, '-musl') }}
        run: sh scripts/release/smoke.sh "$TARGET"
      # As a step, since JavaScript actions do not run in an Alpine job on Arm.
      - if: endsWith(matrix.target, '-musl')
        run: >-
          docker run --rm --volume "$PWD:/checkout" --workdir /checkout --env TARGET alpine:3
          sh -c 'apk add libstdc++ libgcc && sh scripts/release/smoke.sh "$TARGET"'

  publish:
    if: github.event_name == 'push'
    needs: smoke
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: dist/release
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          awk -v version="${GITHUB_REF_NAME#v}" '/^## / { found = $2 == version; next } found' CHANGELOG.md >notes.md
          prerelease=false
          if [[ $GITHUB_REF_NAME == *-* ]]; then prerelease=true; fi
          gh release create "$GITHUB_REF_NAME" dist/release/* --verify-tag --notes-file notes.md --prerelease="$prerelease"
