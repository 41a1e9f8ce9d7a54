#!/usr/bin/env bash
# Says on which days from FIRST to LAST collect.sh did not get every source.
set -euo pipefail
first=${1:?FIRST} last=${2:?LAST} missed=()

for ((second = $(date -u -d "$first" +%s); second <= $(date -u -d "$last" +%s); second += 86400)); do
  day=$(date -u -d "@$second" +%F)
  grep -qsxF "$day" "${WORK:-work}/collected-days.txt" || missed+=("$day")
done
if ((${#missed[@]} == 0)); then
  echo "Collection missed no day from $first to $last."
else
  echo "Collection missed ${#missed[@]} of the days from $first to $last: ${missed[*]}."
fi
