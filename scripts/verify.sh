#!/bin/sh
# Checks that this folder arrived whole, and that the engine searches here as it did where it was built.
set -eu
cd -- "$(dirname "$0")"
sha256sum -c SHA256SUMS
searched=$(./slopfish bench --core none | sed -n 's/^\([0-9]*\) nodes .*/\1/p')
if [ "$searched" != "$(cat BENCH)" ]; then
    echo "bench: FAILED, ${searched:-no} nodes in place of $(cat BENCH)" >&2
    exit 1
fi
echo "bench: OK, $searched nodes"
