#!/usr/bin/env bash
# What the monitor costs an engine: nps with it over nps without it, in interleaved pairs.
# Run it on an idle machine, with the engine on CORE (0) and all else on SPARE_CORE (1).
# A cost below the machine's noise shows with a shorter INTERVAL (90ms), which multiplies the
# samples that a search bears.
set -euo pipefail
source "$(dirname "$0")/uci.bash"
if (($# < 1)); then
    echo "usage: $0 SLOPFISH [PAIRS=1000] [THREADS=1] [MOVETIME_MS=88] [ENGINE=SLOPFISH]" >&2
    exit 2
fi
declare -r slopfish=$1 engine=${5:-$1} core=${CORE:-0}
# A search just under the monitor's interval holds one sample. A virtual machine's speed drifts
# least between such short searches.
declare -ri pairs=${2:-1000} threads=${3:-1} movetime_ms=${4:-88}
((pairs >= 5)) || { echo "an interval needs at least 5 pairs" >&2; exit 2; }

search() { # `watched` or `alone`
    prepare engine startpos
    printf '%s ' "$1"
    # Woken, the monitor is overdue and samples at once. Both arms send a signal.
    if [[ $1 == watched ]]; then kill -CONT "$watcher"; else kill -STOP "$watcher"; fi
    send engine "go movetime $movetime_ms"
    await engine bestmove
    # By the engine's clock: this script's would count its own wait for the monitor's core.
    echo "$nps"
    kill -STOP "$watcher"
}

core_ticks() { # prints the ticks that the host has taken from the engine's core, and all its ticks
    awk -v name="cpu$core" '$1 == name { for (i = 2; i <= 9; i++) all += $i; print $9, all }' /proc/stat
}

start engine taskset -c "$core" "$engine"
# Reading the engine's output is work too, and must not spill onto its core.
taskset -pc "${SPARE_CORE:-1}" $$ >/dev/null
send engine uci "setoption name Threads value $threads" 'setoption name Hash value 4'
prepare engine startpos
"$slopfish" monitor --pid "${engine_pid[engine]}" --core "$core" --interval "${INTERVAL:-90ms}" >/dev/null 2>&1 &
declare -ri watcher=$!
trap 'kill -KILL "$watcher" 2>/dev/null || true' EXIT
sleep 0.5
declare -i pair
declare samples
declare -r ticks_before=$(core_ticks)
shopt -s inherit_errexit
samples=$(for ((pair = 0; pair < pairs; pair++)); do
    if ((RANDOM % 2)); then search alone; search watched; else search watched; search alone; fi
done)
kill -TERM "$watcher"
kill -CONT "$watcher"
wait "$watcher" || { echo "the monitor did not pass the engine" >&2; exit 2; }
ratio watched alone <<<"$samples"
# On a crowded host, work on one virtual core takes time from the other.
echo "$ticks_before $(core_ticks)" | awk '{ printf "steal time: %.1f%%\n", 100 * ($3 - $1) / ($4 - $2) }'
