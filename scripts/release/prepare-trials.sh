#!/bin/sh
# The downloads behind test/servers/{packages,release}.test.ts, since tests reach nothing but loopback.
# It installs the last commit as users do, into a folder outside the checkout:  sh scripts/release/prepare-trials.sh <folder>

set -eu

root=$(pwd)
bun=$root/node_modules/.bin/bun

"$bun" --eval 'import { targetPrograms } from "./scripts/release/target-programs.ts"; await targetPrograms("linux-x64-musl")'

cd "$1"
git clone --quiet "$root" clone
tarball=$PWD/$(npm pack --loglevel=error ./clone)

npm install --global --prefix "$PWD/tarball" --loglevel=error "$tarball"
# Without install scripts, which newer releases of npm block.
npm_config_allow_git=all npm install --global --prefix "$PWD/git" --ignore-scripts --loglevel=error "git+file://$PWD/clone"
BUN_INSTALL=$PWD/bun "$bun" add --global --silent "$tarball"

mkdir project
cd project
"$bun" init --yes >/dev/null 2>&1
"$bun" add --silent "$tarball"
