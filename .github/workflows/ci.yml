name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  # The oldest that Cargo.toml allows.
  RUSTUP_TOOLCHAIN: "1.95"
  CARGO_INCREMENTAL: 0

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # lavapipe, which scripts/test installs.
          - { os: ubuntu-latest, backend: vulkan }
          # WARP.
          - { os: windows-latest, backend: dx12 }
          - { os: macos-latest, backend: metal }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      WGPU_BACKEND: ${{ matrix.backend }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: scripts/test --no-fail-fast
      - if: ${{ !cancelled() }}
        run: scripts/with-gpu target/debug/rayfront doctor
      - if: runner.os == 'Linux'
        run: .ci/check-slurm-render target/debug/rayfront
      - run: cargo fmt --check
      - run: cargo clippy --locked --workspace --all-targets -- -D warnings

  semver:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: .ci/check-semver

  binaries:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, name: linux-x86_64 }
          - { os: windows-latest, name: windows-x86_64 }
          - { os: macos-latest, name: macos-aarch64 }
    runs-on: ${{ matrix.os }}
    env:
      NAME: rayfront-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: runner.os != 'Linux'
        run: cargo install --path . --locked --root "$NAME" --no-track
      - if: runner.os == 'Linux'
        name: Build for glibc 2.28, and verify that no symbol needs a later one
        run: |
          program=$(scripts/build-linux-release)
          install -D -t "$NAME/bin" "$program" scripts/slurm-render
      - if: runner.os == 'Linux'
        name: Start it on Rocky Linux 8 and 9
        run: |
          for version in 8 9; do
            docker run --rm -v "$PWD/$NAME/bin:/release:ro" "rockylinux/rockylinux:$version" \
              /release/rayfront render -o /tmp/demo.png --dry-run
          done
      - run: |
          cp -r README.md LICENSE-* docs assets "$NAME"
          tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ env.NAME }}
          path: ${{ env.NAME }}.tar.gz

  wheels:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, name: linux-x86_64, backend: vulkan }
          - { os: windows-latest, name: windows-x86_64, backend: dx12 }
          - { os: macos-latest, name: macos-aarch64, backend: metal }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      WGPU_BACKEND: ${{ matrix.backend }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          # The oldest that python/pyproject.toml allows. The wheel serves every later one.
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          working-directory: python
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          manylinux: "2_28"
          args: --release --out dist
      - run: python -m pip install python/dist/*.whl pillow pytest trimesh
      # From outside `python`, so that the tests import the installed package.
      - run: scripts/with-gpu pytest python/tests
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.name }}
          path: python/dist/*.whl

  site:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - name: Install binaryen, which splits the rare decoders off
        run: |
          curl -fsSL https://github.com/WebAssembly/binaryen/releases/download/version_121/binaryen-version_121-x86_64-linux.tar.gz |
            tar -xz -C "$RUNNER_TEMP"
          echo "$RUNNER_TEMP/binaryen-version_121/bin" >>"$GITHUB_PATH"
      - run: |
          scripts/web --no-serve
          npm --prefix web run lint
          tar -czf rayfront-site.tar.gz -C target site
      - uses: actions/upload-artifact@v7
        with:
          name: rayfront-site
          path: rayfront-site.tar.gz

  release:
    if: github.ref_type == 'tag'
    needs: [test, semver, binaries, wheels, site]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz ./*.whl --repo "$GITHUB_REPOSITORY" --draft
        env:
          GH_TOKEN: ${{ github.token }}
