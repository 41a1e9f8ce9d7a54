name: Rust
description: Installs the stable toolchain, and keeps compiled dependencies and tools between runs

runs:
  using: composite
  steps:
    - run: rustup toolchain install stable --profile minimal --no-self-update && rustup default stable
      shell: bash
    - uses: actions/cache@v4
      with:
        path: |
          ~/.cache/claimbench
          ~/.cargo/registry
          target
        key: ${{ github.job }}-${{ hashFiles('Cargo.lock') }}
        restore-keys: ${{ github.job }}-
