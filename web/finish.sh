#!/usr/bin/env bash
# trunk names the page's files by their hashes, but not a worker's. This does, and writes the scripts that start both,
# so that a page never meets the worker of another deployment.
set -euo pipefail
cd "$TRUNK_STAGING_DIR"

readonly MODULES=(encodings parquet pdf workbook)
version=$(cat ./*.wasm ./*.js | cksum | cut -d ' ' -f 1)
page=(page-*_bg.wasm)

for name in worker "${MODULES[@]}"; do
  mv "$name.js" "$name-$version.js"
  mv "${name}_bg.wasm" "$name-${version}_bg.wasm"
done

# A rejected promise would not reach the page's handler of worker errors.
start() {
  echo "import start from \"./$1.js\";"
  echo "start({ module_or_path: \"$1_bg.wasm\" }).catch(reportError);"
}

start "${page[0]%_bg.wasm}" >"start-page-$version.js"
{
  echo "globalThis.modules = {};"
  for name in "${MODULES[@]}"; do
    echo "import * as $name from \"./$name-$version.js\";"
    echo "modules.$name = { bindings: $name, unloaded: \"$name-${version}_bg.wasm\" };"
  done
  start "worker-$version"
} >"start-worker-$version.js"

html=$(<index.html)
echo "${html//VERSION/$version}" >index.html
