name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: rustup component add clippy rustfmt
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  # macOS has a Metal device, and Windows has DX12's software one, WARP.
  others:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-latest, backend: metal }
          - { os: windows-latest, backend: dx12 }
    runs-on: ${{ matrix.os }}
    env:
      WGPU_BACKEND: ${{ matrix.backend }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy
      - run: cargo +1.95 clippy --locked --all-targets -- -D warnings
      - run: cargo +1.95 clippy --locked --no-default-features -- -D warnings
      - run: cargo +1.95 test --locked --profile quick
