# A pull request's files are only ever data here: the scripts and the binary are the base branch's.
name: Verify

on:
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          persist-credentials: false
      - uses: ./.github/actions/rust
      - run: cargo install --locked --path builder --target-dir target
      - uses: actions/checkout@v5
        with:
          path: local/proposed
          persist-credentials: false
      - name: Verify the releases and rescore the submissions
        run: .github/scripts/verify-change.sh HEAD local/proposed/public >>"$GITHUB_STEP_SUMMARY"
