#!/usr/bin/env bash
# What the monitor costs an engine: nps with it over nps without it, in interleaved pairs.
# Run it on an idle machine with at least two cores.
set -euo pipefail
export LC_ALL=C
if (($# < 1)); then
    echo "usage: $0 SLOPFISH [PAIRS=30] [THREADS=1] [MOVETIME_MS=2000] [ENGINE=SLOPFISH]" >&2
    exit 2
fi
declare -r slopfish=$1 engine=${5:-$1} core=${CORE:-0}
declare -ri pairs=${2:-30} threads=${3:-1} movetime_ms=${4:-2000}
((pairs >= 5)) || { echo "an interval needs at least 5 pairs" >&2; exit 2; }

await() { # Reads the engine's output up to a line that starts with $1; sets `nodes`.
    local line
    while read -r -t 120 line <&"${ENGINE[0]}"; do
        [[ $line =~ \ nodes\ ([0-9]+) ]] && nodes=${BASH_REMATCH[1]}
        [[ $line == "$1"* ]] && return
    done
    echo "the engine did not answer with $1" >&2
    exit 2
}
send() { printf '%s\n' "$@" >&"${ENGINE[1]}"; }

search() { # $1 is `watched` or `alone`; prints it with the nodes and the microseconds.
    local -i nodes=0 began watcher=0
    send ucinewgame 'position startpos' isready
    await readyok
    if [[ $1 == watched ]]; then
        "$slopfish" monitor --pid "$ENGINE_PID" --core "$core" >/dev/null 2>&1 &
        watcher=$!
    fi
    sleep 0.3
    began=${EPOCHREALTIME/./}
    send "go movetime $movetime_ms"
    await bestmove
    echo "$1 $nodes $((${EPOCHREALTIME/./} - began))"
    if ((watcher)); then
        kill "$watcher"
        wait "$watcher" || { echo "the monitor did not pass the engine" >&2; exit 2; }
    fi
}

results=$(mktemp)
trap 'rm -f "$results"' EXIT
coproc ENGINE { exec taskset -c "$core" "$engine"; }
send uci "setoption name Threads value $threads"
search alone >/dev/null
for ((pair = 0; pair < pairs; pair++)); do
    if ((pair % 2)); then order=(alone watched); else order=(watched alone); fi
    for arm in "${order[@]}"; do search "$arm" >>"$results"; done
done
send quit

# A t interval on the log ratios; the quantile is its Cornish-Fisher series.
awk -v threads="$threads" '
    { nps[$1] = $2 / $3 }
    NR % 2 == 0 { x = log(nps["watched"] / nps["alone"]); n++; sum += x; squares += x * x }
    END {
        mean = sum / n; df = n - 1
        t = 1.96 + 2.3723 / df + 2.8225 / df ^ 2 + 2.5558 / df ^ 3
        half = t * sqrt((squares - n * mean * mean) / df / n)
        printf "nps watched / alone at %d threads: %.4f (95%%: %.4f to %.4f; %d pairs)\n",
            threads, exp(mean), exp(mean - half), exp(mean + half), n
    }' "$results"
