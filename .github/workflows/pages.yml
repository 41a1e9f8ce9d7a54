name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  site:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/rust
      # ./dev takes trunk and wasm-opt from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev build
      - run: target/debug/claimbench verify dist/releases --deploy
      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist

  deploy:
    needs: site
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
