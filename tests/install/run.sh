#!/usr/bin/env bash
# Installs geokey as users do, each way into an empty folder, and runs the main job there.
# Usage: tests/install/run.sh [pack] [git]
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
dev=""
trap '[ -z "$dev" ] || { kill "$dev"; wait "$dev" || true; }; rm -rf "$scratch"' EXIT

check() {
  mkdir "$scratch/$1"
  cd "$scratch/$1"
  echo '{"private": true, "type": "module"}' >package.json
  npm install --no-audit --no-fund "$2"

  # Only Node and the shell's own tools: no Rust, and nothing from the checkout.
  mkdir path
  ln -s "$(command -v node)" path/node
  local geokey=(env -i PATH="$PWD/path" HOME="$PWD" TMPDIR="$PWD" node_modules/.bin/geokey)
  "${geokey[@]}" dev --port 0 >dev.out &
  dev=$!
  for _ in $(seq 240); do
    grep -q "is ready" dev.out && break
    kill -0 "$dev"
    sleep 0.5
  done
  "${geokey[@]}" demo | tee demo.out
  openssl dgst -sha256 -verify geokey-demo-*/public.pem -signature geokey-demo-*/NRT.sig geokey-demo-*/message.txt

  cp "$root"/tests/install/{library,round-trip}.mjs .
  node library.mjs
  "$root/node_modules/.bin/tsc" --noEmit --strict --checkJs --allowJs --module nodenext --lib esnext,dom \
    --typeRoots "$root/node_modules/@types" --types node library.mjs
  kill "$dev"
  wait "$dev"
  dev=""
  node "$root/tests/install/runtimes.mjs"
  echo "The $1 install works."
}

ways=("$@")
[ $# -gt 0 ] || ways=(pack git)
for way in "${ways[@]}"; do
  case $way in
    pack)
      (cd "$root" && npm pack --silent --pack-destination "$scratch")
      check pack "$scratch"/geokey-*.tgz
      ;;
    git) check git "git+file://$root" ;;
    *) echo "Usage: $0 [pack] [git]" >&2 && exit 2 ;;
  esac
done
