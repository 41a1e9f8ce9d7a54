#!/usr/bin/env bash
# Usage: try-wheel.sh WHEEL
# Installs a wheel in a new environment outside the checkout, and uses it with nothing else on the PATH.
set -euo pipefail
work=$(mktemp -d)
cp "$1" docs/python.md "$work"
cd "$work"
python3 -m venv environment
bin="$work/environment/$([[ -d environment/Scripts ]] && echo Scripts || echo bin)"
"$bin/python" -m pip install --quiet ./*.whl

# The manual's notebook, up to the extras.
sed '/^## AVeriTeC/,$d' python.md | awk '/^```/ { keep = /python/; next } keep' >notebook.py
PATH=$bin python -W ignore notebook.py >/dev/null

mkdir empty
(cd empty && PATH=$bin exec claimbench serve --port 0 >../serve.log) &
server=$!
trap 'kill "$server"; rm -rf "$work" || true' EXIT
for _ in {1..60}; do
  address=$(sed -n 's/^Serving at //p' serve.log 2>/dev/null | tr -d '\r') || true
  [[ -z "$address" ]] || break
  sleep 1
done
[[ "$(curl --fail --silent --show-error "$address")" == *start-page* ]]
[[ "$(curl --fail --silent --show-error "${address}releases/index.json")" == *demo-veritas* ]]

PATH=$bin claimbench demo --out public/releases >/dev/null
PATH=$bin claimbench assemble
PATH=$bin claimbench verify dist/releases --deploy
