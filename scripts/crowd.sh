#!/usr/bin/env bash
# How the engine behaves with many threads on one core and Hash 64: the time until it is ready, the
# worst overrun of `go movetime`, the slowest answer to `stop`, and its peak memory.
# Usage: scripts/crowd.sh SLOPFISH [THREADS=1024] [ROUNDS=20]
set -euo pipefail
source "$(dirname "$0")/uci.bash"
declare -r slopfish=${1:?the slopfish binary}
declare -ri threads=${2:-1024} rounds=${3:-20}
declare -i began round movetime_ms overrun_us=0 stop_us=0 elapsed_us

begin() { began=${EPOCHREALTIME/./}; }
finish() { await engine "$1"; elapsed_us=$((${EPOCHREALTIME/./} - began)); }

begin
start engine "$slopfish"
send engine uci "setoption name Threads value $threads" 'setoption name Hash value 64' isready
finish readyok
echo "ready after $((elapsed_us / 1000)) ms"

for ((round = 0; round < rounds; round++)); do
    movetime_ms=$((10 + round * 50))
    prepare engine startpos
    begin
    send engine "go movetime $movetime_ms"
    finish bestmove
    ((elapsed_us - movetime_ms * 1000 <= overrun_us)) || overrun_us=$((elapsed_us - movetime_ms * 1000))

    prepare engine startpos
    send engine 'go infinite'
    sleep "$((movetime_ms / 2))e-3"
    begin
    send engine stop
    finish bestmove
    ((elapsed_us <= stop_us)) || stop_us=$elapsed_us
done
echo "worst of $rounds: overrun $((overrun_us / 1000)) ms, stop $((stop_us / 1000)) ms"
declare -r process=/proc/${engine_pid[engine]}
awk '$1 == "VmHWM:" { printf "peak memory %d MiB\n", $2 / 1024 }' "$process/status"
cat "$process"/task/*/schedstat | sort -n | awk '{ ms[NR] = $1 / 1e6 }
    END { printf "processor time of its %d threads: least %.1f ms, median %.1f ms\n", NR, ms[1], ms[int((NR + 1) / 2)] }'
