# Collects each day's headlines, and builds a quarter or a month once it is due. docs/publishing.md has the settings.
name: Collect and release

on:
  schedule:
    - cron: "23 21 * * *"
  workflow_dispatch:
    inputs:
      release:
        description: A release such as veritas-2025-Q4, veritas-pooled-to-2025-Q4 or livefact-2025-11. By default, what is due

permissions:
  contents: read

# The work store has one writer.
concurrency: work-store

jobs:
  # GitHub stops a schedule after 60 days without activity, which is less than a quarter. Enabling it restarts the count.
  keep-alive:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      actions: write
    steps:
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh api --method PUT "repos/$GITHUB_REPOSITORY/actions/workflows/release.yml/enable"

  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 355
    permissions:
      contents: write
      pull-requests: write
    defaults:
      run:
        shell: bash
    env:
      HAS_STORE: ${{ vars.STORE_REPOSITORY != '' }}
      LIVEFACT: ${{ vars.STORE_REPOSITORY != '' && vars.LIVEFACT == 'true' }}
      STORE_URL: git@github.com:${{ vars.STORE_REPOSITORY }}.git
      STORE_PUBLIC_URL: https://github.com/${{ vars.STORE_REPOSITORY }}.git
      STORE_CLONE: local/store
    steps:
      - name: Leave the last hour for saving
        run: echo "DEADLINE=$(date -d '+5 hours' +%s)" >>"$GITHUB_ENV"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/rust
      - run: cargo install --locked --path builder --target-dir target

      - name: Restore the work store
        id: restore
        if: env.HAS_STORE == 'true'
        env:
          STORE_KEY: ${{ secrets.STORE_KEY }}
        run: .github/scripts/store.sh restore
      - name: Find what is due
        id: due
        env:
          GH_TOKEN: ${{ github.token }}
          WANTED: ${{ inputs.release }}
        run: |
          if [[ -n "$WANTED" ]]; then echo "$WANTED"; else .github/scripts/due.sh; fi >"$RUNNER_TEMP/due"
      - name: Collect headlines
        if: ${{ !cancelled() && env.LIVEFACT == 'true' && steps.restore.outcome == 'success' }}
        run: .github/scripts/collect.sh | tee -a "$GITHUB_STEP_SUMMARY"
      - name: Install ffmpeg
        if: ${{ !cancelled() && steps.restore.outcome == 'success' && steps.due.outcome == 'success' }}
        run: |
          if [[ -s "$RUNNER_TEMP/due" ]]; then sudo apt-get update -qq && sudo apt-get install -y -qq ffmpeg; fi
          if [[ -s "$RUNNER_TEMP/due" ]] && grep -qsE '^ *yt_dlp *=' claimbench.toml; then pipx install yt-dlp; fi
      # A feed that is down must not hold up a release.
      - name: Build and verify
        if: ${{ !cancelled() && steps.due.outcome == 'success' }}
        env:
          BUDGET: ${{ vars.BUDGET }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          GOOGLE_FACTCHECK_API_KEY: ${{ secrets.GOOGLE_FACTCHECK_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
          REDDIT_CLIENT_ID: ${{ secrets.REDDIT_CLIENT_ID }}
          REDDIT_CLIENT_SECRET: ${{ secrets.REDDIT_CLIENT_SECRET }}
          X_BEARER_TOKEN: ${{ secrets.X_BEARER_TOKEN }}
        run: |
          mapfile -t ids <"$RUNNER_TEMP/due"
          .github/scripts/build.sh "${ids[@]}" | tee -a "$GITHUB_STEP_SUMMARY"
      - name: Save the work store
        if: always() && steps.restore.outcome == 'success'
        env:
          STORE_KEY: ${{ secrets.STORE_KEY }}
        run: .github/scripts/store.sh save
      - name: Open a pull request
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: .github/scripts/propose.sh "$GITHUB_REF_NAME"
