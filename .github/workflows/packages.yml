# On a tag, drafts a GitHub release with a wheel and an archive for each platform. It publishes to no index.
name: Packages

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
  app:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: ./.github/actions/rust
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev app
      - uses: actions/upload-artifact@v4
        with:
          name: app
          path: target/app-lto

  package:
    needs: app
    strategy:
      fail-fast: false
      matrix:
        include:
          # zig links against an old glibc, so that the program runs on clusters too.
          - { runner: ubuntu-24.04, flags: --zig --compatibility manylinux_2_17 }
          - { runner: ubuntu-24.04-arm, flags: --zig --compatibility manylinux_2_17 }
          - { runner: macos-15, flags: "" }
          - { runner: macos-15-intel, flags: "" }
          - { runner: windows-2025, flags: "" }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v5
        with:
          name: app
          path: target/app-lto
      - run: rustup toolchain install stable --profile minimal --no-self-update && rustup default stable
      - run: python -m pip install 'maturin[zig]>=1.9,<2'
      - run: .github/scripts/package.sh target/app-lto target/package ${{ matrix.flags }}
      - run: .github/scripts/try-wheel.sh target/package/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: package-${{ matrix.runner }}
          path: target/package

  draft:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: package-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag ./*.whl ./*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
