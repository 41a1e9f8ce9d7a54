#!/usr/bin/env bash
# Builds the first of these releases that can be finished, verifies it, and commits it to the branch release/<id>.
#
#   build.sh ID...
#
# veritas-pooled-to-2025-Q4 stands for the shortest sound span that ends with that quarter.
#
# It stops at DEADLINE, in seconds since 1970, and the next run resumes from WORK. Models are called only if HAS_STORE
# is true, since their replies would otherwise be lost. BUDGET caps what a build spends.
set -euo pipefail
: "${WORK:=work}" "${DEADLINE:?}"
scripts=$(dirname "$0")
readonly TIMED_OUT=124 KILLED=137 QUARTER='[0-9]{4}-Q[1-4]' INDEX=public/releases/index.json

build() {
  local protocol=${1%%-*} seconds=$((DEADLINE - $(date +%s)))
  local flags=(--period "${1#*-}" --work "$WORK")
  ((seconds > 0)) || return "$TIMED_OUT"
  if [[ "$1" =~ ^veritas-pooled(-(.+))?-to-(.+)$ ]]; then
    flags=(--period "${BASH_REMATCH[2]}..${BASH_REMATCH[3]}" --work "$WORK" --ratings-only)
  elif [[ "${HAS_STORE:-}" == true ]]; then
    [[ -z "${BUDGET:-}" ]] || flags+=(--budget "$BUDGET")
  elif [[ "$protocol" == veritas ]]; then
    flags+=(--ratings-only)
  else
    echo "error: A month needs the work store. See docs/publishing.md." >&2
    return 2
  fi
  timeout --kill-after 60 "$seconds" claimbench build "$protocol" "${flags[@]}" >&2
}

newest_revisions() { [[ ! -e "$INDEX" ]] || jq -r '.releases[] | "\(.id) \(.revisions[-1])"' "$INDEX" | sort; }

describe() {
  printf 'Release %s\n\n' "$1"
  jq -r --arg id "$1" '.releases[] | select(.id == $id) | "Revision \(.revisions[-1]) has \(.counts.claims) claims.",
    (.grade // empty | "Grade: \(.level | gsub("_"; " ")).", .reasons[])' "$INDEX"
  if [[ "$1" == livefact-* ]]; then
    "$scripts/missed-days.sh" "$(date -u -d "${1#*-}-01 -21 days" +%F)" "$(date -u -d "${1#*-}-01 +1 month +3 days" +%F)"
  fi
}

failed=0
for id in "$@"; do
  if [[ ! "$id" =~ ^(veritas-(pooled-($QUARTER-)?to-)?$QUARTER|livefact-[0-9]{4}-[0-9]{2})$ ]]; then
    echo "error: A release is named like veritas-2025-Q4, veritas-pooled-2024-Q1-to-2025-Q4 or livefact-2025-11." >&2
    exit 2
  fi
  status=0 before=$(newest_revisions)
  build "$id" || status=$?
  if ((status == TIMED_OUT || status == KILLED && $(date +%s) >= DEADLINE)); then
    echo "$id ran out of time. The next run resumes it."
    break
  elif ((status != 0)); then
    echo "$id is not built; the log says why. The next run tries again."
    failed=1
  elif [[ -z "$(git status --porcelain public/releases)" ]]; then
    echo "$id is unchanged."
  else
    # The checks of a pull request that a workflow opens wait for approval, and it could be merged without them.
    "$scripts/verify-change.sh" HEAD >&2
    if [[ "$id" == veritas-pooled-to-* ]]; then
      id=$(comm -13 <(echo "$before") <(newest_revisions) | cut -d ' ' -f 1)
    fi
    message=$(describe "$id")
    git switch --quiet --force-create "release/$id"
    git add public/releases
    git -c user.name=claimbench -c user.email=claimbench@invalid commit --quiet --message "$message"
    echo "$message"
    break
  fi
done
exit "$failed"
