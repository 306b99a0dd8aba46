#!/usr/bin/env bash
# Draws a flame graph of `slopfish profile` with inferno, which it installs if need be.
# Usage: scripts/flame.sh [ARGUMENT OF PROFILE...]
set -euo pipefail
cd "$(dirname "$0")/.."
declare -r folder=target/flame
export PATH=$PATH:$folder/tools/bin
command -v inferno-flamegraph >/dev/null ||
    cargo install --debug --locked --root "$folder/tools" --no-default-features --features cli \
        --bin inferno-flamegraph inferno

rm -rf "$folder/profile"
target/release/slopfish profile --out "$folder/profile" "$@"
inferno-flamegraph --title "Where the search's time goes" "$folder/profile/stacks.txt" >"$folder/flame.svg"
echo "$folder/flame.svg"
