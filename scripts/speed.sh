#!/usr/bin/env bash
# Slopfish's nps over Fairy-Stockfish's: one thread each on one core, interleaved, on the sweep's
# middlegame positions. Run it on an idle machine.
# Usage: scripts/speed.sh SLOPFISH [ROUNDS=2] [MOVETIME_MS=500]
set -euo pipefail
source "$(dirname "$0")/uci.bash"
declare -r slopfish=${1:?the slopfish binary} root=$(dirname "$0")/.. core=${CORE:-0}
declare -ri rounds=${2:-2} movetime_ms=${3:-500}
PATH=$PATH:/usr/games
command -v fairy-stockfish >/dev/null || { echo "fairy-stockfish is not installed" >&2; exit 2; }

start slopfish taskset -c "$core" "$slopfish"
start fairy taskset -c "$core" fairy-stockfish
send fairy uci "setoption name VariantPath value $root/arbiter/peers/capture.ini" 'setoption name UCI_Variant value capture'
declare -a order=(slopfish fairy)
declare -i round
declare name fen samples
for name in "${order[@]}"; do send "$name" 'setoption name Threads value 1' 'setoption name Hash value 64'; done

shopt -s inherit_errexit
samples=$(for ((round = 0; round < rounds; round++)); do
    while read -r fen; do
        for name in "${order[@]}"; do
            prepare "$name" "fen $fen"
            printf '%s ' "$name"
            timed_search "$name" "$movetime_ms"
        done
        order=("${order[1]}" "${order[0]}")
    done < <(grep -v '^#' "$root/sweeps/src/positions.epd")
done)
ratio slopfish fairy <<<"$samples"
