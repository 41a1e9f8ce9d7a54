#!/usr/bin/env bash
# Collects today's headlines into WORK, notes the day if every source answered, and reports recent gaps.
set -euo pipefail
: "${WORK:=work}" "${TODAY:=$(date -u +%F)}"

status=0
claimbench collect --work "$WORK" || status=$?
((status != 0)) || echo "$TODAY" >>"$WORK/collected-days.txt"
if [[ -s "$WORK/collected-days.txt" ]]; then
  # The days before the first collection were not missed.
  first=$( (head -1 "$WORK/collected-days.txt" && date -u -d "$TODAY -30 days" +%F) | sort | tail -1)
  "$(dirname "$0")/missed-days.sh" "$first" "$TODAY"
fi
exit "$status"
