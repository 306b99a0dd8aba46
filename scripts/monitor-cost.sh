#!/usr/bin/env bash
# What the monitor costs an engine: nps with it over nps without it, in interleaved pairs.
# Run it on an idle machine with at least two cores.
set -euo pipefail
source "$(dirname "$0")/uci.bash"
if (($# < 1)); then
    echo "usage: $0 SLOPFISH [PAIRS=30] [THREADS=1] [MOVETIME_MS=2000] [ENGINE=SLOPFISH]" >&2
    exit 2
fi
declare -r slopfish=$1 engine=${5:-$1} core=${CORE:-0}
declare -ri pairs=${2:-30} threads=${3:-1} movetime_ms=${4:-2000}
((pairs >= 5)) || { echo "an interval needs at least 5 pairs" >&2; exit 2; }

search() { # `watched` or `alone`
    local -i watcher=0
    prepare engine startpos
    if [[ $1 == watched ]]; then
        "$slopfish" monitor --pid "${engine_pid[engine]}" --core "$core" >/dev/null 2>&1 &
        watcher=$!
    fi
    sleep 0.1
    printf '%s ' "$1"
    timed_search engine "$movetime_ms"
    if ((watcher)); then
        kill "$watcher"
        wait "$watcher" || { echo "the monitor did not pass the engine" >&2; exit 2; }
    fi
}

start engine taskset -c "$core" "$engine"
send engine uci "setoption name Threads value $threads"
search alone >/dev/null
declare -i pair
declare samples
shopt -s inherit_errexit
samples=$(for ((pair = 0; pair < pairs; pair++)); do
    if ((pair % 2)); then search alone; search watched; else search watched; search alone; fi
done)
ratio watched alone <<<"$samples"
