#!/usr/bin/env bash
# Verifies the releases and leaderboards in FOLDER, by default public, against those that the commit BASE has.
#
#   verify-change.sh BASE [FOLDER]
#
# Prints the leaderboards that changed, as Markdown.
set -euo pipefail
base=$(git rev-parse --verify "${1:?BASE}^{commit}") folder=${2:-public}
earlier=$(mktemp -d)
trap 'rm -rf "$earlier"' EXIT

if [[ -n "$(find "$folder" ! -type f ! -type d)" ]]; then
  echo "error: $folder holds a link, which could point anywhere. Put a copy there." >&2
  exit 1
fi
git archive "$base" public | tar -x -C "$earlier"
mkdir -p "$earlier/public/releases"
if [[ ! -e "$earlier/public/releases/index.json" && ! -e "$folder/leaderboards" && -z "$(ls "$folder/releases")" ]]; then
  echo "Nothing is released yet."
  exit 0
fi
claimbench verify "$folder/releases" --deploy --against "$earlier/public/releases"
for board in "$folder"/leaderboards/*/; do
  id=$(basename "$board")
  if [[ -d "$board" ]] && ! diff -r "$board" "$earlier/public/leaderboards/$id" >/dev/null 2>&1; then
    claimbench leaderboard "$folder/releases/$id" --format markdown
  fi
done
