#!/usr/bin/env bash
# Puts one hash in the names of all the site's code, and writes the scripts that start the page and the worker, so that
# no file ever meets one of another deployment. trunk hashes only the page's, and knows nothing of the split-off parts.
set -euo pipefail
cd "$TRUNK_STAGING_DIR"

readonly MODULES=(encodings parquet pdf workbook)
readonly SPLIT="${CARGO_TARGET_DIR:-$TRUNK_SOURCE_DIR/../target}/wasm-bindgen/$TRUNK_PROFILE"
version=$(cat ./*.wasm ./*.js "$SPLIT"/*-parts/* | cksum | cut -d ' ' -f 1)
page=$(basename page-*.js .js)
mv "$page.js" page.js
mv "${page}_bg.wasm" page_bg.wasm

for name in page worker; do
  for part in "$SPLIT/$name-parts"/*.wasm; do
    named="$name.$(basename "$part" .wasm)-$version.wasm"
    cp "$part" "$named"
    [[ "$TRUNK_PROFILE" != release ]] || wasm-opt -Oz --reorder-functions-by-name --strip-debug "$named" --output "$named"
  done
  sed -E "s|\./main\.js|./$name-$version.js|; s|\./([[:alnum:]_]+)\.wasm|./$name.\1-$version.wasm|" \
    "$SPLIT/$name-parts/__wasm_split.js" >"$name-parts-$version.js"
  script=$(<"$name.js")
  echo "${script//from \".\/__wasm_split.js\"/from \"./$name-parts-$version.js\"}" >"$name.js"
done

for name in page worker "${MODULES[@]}"; do
  mv "$name.js" "$name-$version.js"
  mv "${name}_bg.wasm" "$name-${version}_bg.wasm"
done

# A rejected promise would not reach the page's handler of worker errors.
start() {
  echo "import start from \"./$1.js\";"
  echo "start({ module_or_path: \"$1_bg.wasm\" }).catch(reportError);"
}

start "page-$version" >"start-page-$version.js"
{
  echo "globalThis.modules = {};"
  for name in "${MODULES[@]}"; do
    echo "import * as $name from \"./$name-$version.js\";"
    echo "modules.$name = { bindings: $name, unloaded: \"$name-${version}_bg.wasm\" };"
  done
  start "worker-$version"
} >"start-worker-$version.js"

html=$(<index.html)
html=${html//$page/page-VERSION}
echo "${html//VERSION/$version}" >index.html
