#!/usr/bin/env bash
# Draws a flame graph of `slopfish bench` with perf and inferno.
set -euo pipefail
cd "$(dirname "$0")/.."
declare -r folder=target/flame
command -v perf >/dev/null || { echo "perf is not installed; on Debian: apt install linux-perf" >&2; exit 2; }
export PATH=$PATH:$folder/tools/bin
command -v inferno-flamegraph >/dev/null ||
    cargo install --debug --locked --root "$folder/tools" --no-default-features --features cli \
        --bin inferno-flamegraph inferno

# Nearly all of the search is inlined, so its stages show only through line tables.
# At a fixed address, a sample can be looked up in them as it is.
CARGO_PROFILE_RELEASE_DEBUG=line-tables-only \
    cargo rustc --release --no-default-features --bin slopfish --target-dir "$folder" -- -C relocation-model=static
perf record --event cpu-clock:u --freq 5000 --output "$folder/perf.data" "$folder/release/slopfish" bench

# Each sample becomes its chain of inlined functions. Leaving out the callers folds the recursion away.
perf script --input "$folder/perf.data" --fields ip |
    addr2line --exe "$folder/release/slopfish" --addresses --functions --inlines --demangle |
    awk '/^0x/ { if (stack) print stack, 1; stack = ""; name = 1; next }
         name { sub(/<.*>$/, ""); sub(/.*::/, ""); if ($0 !~ /closure|^enter$/) stack = $0 (stack ? ";" stack : "") }
         { name = !name }
         END { if (stack) print stack, 1 }' |
    tee "$folder/stacks.txt" |
    inferno-flamegraph --title 'slopfish bench' >"$folder/flame.svg"
echo "$folder/flame.svg"
