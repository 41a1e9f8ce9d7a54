name: Test

on:
  push:
    branches: [main]
  pull_request:
    paths-ignore: [public/releases/**, public/leaderboards/**]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/rust
      # ./dev takes actionlint and trunk from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev test
