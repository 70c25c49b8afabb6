#!/bin/sh
# Unpacks a target's archive from dist/release and smoke-tests it:  sh scripts/release/smoke.sh <target>
# The binary is also the test runner, so the system needs neither Node nor Bun.

set -eu

mkdir -p dist/smoke
tar -xzf "dist/release/atomic-$1.tar.gz" -C dist/smoke
case $1 in
  windows-*) program=$(cygpath -m "$PWD/dist/smoke/atomic.exe") ;;
  *) program=$PWD/dist/smoke/atomic ;;
esac
AGENT=$program BUN_BE_BUN=1 "$program" test --timeout 60000 ./test/shipping/smoke.test.ts
