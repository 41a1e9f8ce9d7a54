#!/usr/bin/env bash
# Prints the ids of the releases that are due. Months are built only if LIVEFACT is true. Without models a quarter alone
# is too small, so veritas-pooled-to-<quarter> asks for the shortest sound span that ends with it.
set -euo pipefail
: "${TODAY:=$(date -u +%F)}"
readonly INDEX=public/releases/index.json

is_released() {
  [[ -e "$INDEX" ]] && jq -e --arg id "$1" \
    'any(.releases[].id; . == $id or sub("pooled-[0-9]{4}-Q[1-4]"; "pooled") == $id)' "$INDEX" >/dev/null
}

has_models() {
  [[ "${HAS_STORE:-}" == true ]] && grep -qsE '^[^#]*\b(cheap|strong|raters)"? *=' claimbench.toml
}

newest_revision() { jq -r --arg id "$1" '.releases[] | select(.id == $id) | .revisions[-1]'; }
remote_git() { git -c 'credential.helper=!gh auth git-credential' "$@"; }

# By its revision, since a squashed branch is no ancestor, and a branch may revise a release that is in the index.
is_merged() {
  local id=${1#refs/heads/release/} revision
  is_released "$id" && remote_git fetch --quiet origin "$1" </dev/null || return 1
  revision=$(git show "FETCH_HEAD:$INDEX" | newest_revision "$id")
  jq -e --arg id "$id" --arg it "$revision" 'any(.releases[]; .id == $id and any(.revisions[]; . == $it))' "$INDEX" >/dev/null
}

# The month that is so many days and then so many months back.
month_before() { date -u -d "$(date -u -d "$TODAY -$1 days" +%Y-%m-01) -$2 months" +%Y-%m; }

# Every release changes the index, so a second pull request would conflict with the first.
branches=$(remote_git ls-remote --heads origin 'release/*')
while read -r _ branch; do
  if [[ -n "$branch" ]] && ! is_merged "$branch"; then
    echo "${branch#refs/heads/} waits to be merged or deleted." >&2
    exit 0
  fi
done <<<"$branches"

# Fact-checks of a quarter's last claims take two weeks to appear, and a month's last windows close after three days.
in_quarter=$(month_before 14 3)
quarter="${in_quarter%-*}-Q$(((10#${in_quarter#*-} + 2) / 3))"
if has_models; then candidates=("veritas-$quarter"); else candidates=("veritas-pooled-to-$quarter"); fi
[[ "${LIVEFACT:-}" != true ]] || candidates+=("livefact-$(month_before 4 1)")
for id in "${candidates[@]}"; do
  is_released "$id" || echo "$id"
done
