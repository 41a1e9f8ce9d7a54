#!/usr/bin/env bash
# Usage: package.sh APP OUT [MATURIN FLAG...]
# Leaves a wheel and an archive for this platform in OUT, each with the command line and the site's app.
set -euo pipefail
app=$1 out=$2
shift 2

# maturin puts this folder's data beside the folder of programs, where `claimbench serve` looks for the app.
data=claimbench.data/data/share/claimbench
work=$(mktemp -d)
trap 'rm -rf claimbench.data "$work"' EXIT
mkdir -p "$data" "$out"
cp -R "$app" "$data/app"
maturin build --release --out "$work/wheel" "$@"

wheel=$(basename "$work"/wheel/*.whl)
name="claimbench-$(cut -d - -f 2 <<<"$wheel")-$(rustc --print host-tuple)"
python3 -m zipfile -e "$work/wheel/$wheel" "$work/unpacked"
mkdir "$work/$name"
install "$work"/unpacked/*.data/scripts/claimbench* "$work/$name"
cp -R "$app" "$work/$name/app"
cp -R README.md LICENSE-* docs "$work/$name"
tar -czf - -C "$work" "$name" >"$out/$name.tar.gz"
mv "$work/wheel/$wheel" "$out"
echo "$out has $wheel and $name.tar.gz"
