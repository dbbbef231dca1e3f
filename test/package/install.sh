#!/usr/bin/env bash
# Installs the committed tree for real, with the Node on PATH, deletes the checkout, and uses what is left.
# Usage: install.sh [tarball|git] [local|global]. It compiles everything, which takes minutes.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export WEAVEC_CACHE_DIR=$work/cache WEAVEC_WORKER_DIR=$work/workers
cd "$work"

git clone -q "$here/../.." checkout
source=git+file://$work/checkout
[ "${1:-tarball}" = git ] || source=$work/$(npm pack --silent ./checkout)

mkdir project && cd project && echo '{}' >package.json
if [ "${2:-local}" = global ]; then
  npm install --global --prefix "$work/global" "$source"
  mkdir node_modules && ln -s "$work/global/lib/node_modules/weavec" node_modules
  PATH=$work/global/bin:$PATH
else
  npm install "$source"
  PATH=$PWD/node_modules/.bin:$PATH
fi
rm -rf "$work/checkout" "$work"/*.tgz

weavec doctor | tee doctor.txt
if grep -v '^ok' doctor.txt; then exit 1; fi

echo 'int f(int *p) { return *p; }' >a.c
echo "[{\"directory\": \"$PWD\", \"file\": \"a.c\", \"command\": \"cc -c a.c\"}]" >compile_commands.json
weavec -p .

cp "$here/use.ts" use.mts
node "$(node -p 'require.resolve("typescript/package.json", { paths: [fs.realpathSync("node_modules/weavec")] })' | xargs dirname)/bin/tsc" --strict --module nodenext use.mts
[ "$(node use.mjs)" = "out-of-bounds 1 WEAVEC_INVALID_OPTION" ]
echo "The installation works."
