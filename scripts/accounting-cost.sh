#!/usr/bin/env bash
# What a match's accounting costs the players: the share of their thinking time in which they were
# not on the core. The arbiter shares that core, as it does when no core is spare, and whatever else
# ran there counts against it too, so the figure is an upper bound. Run it on an idle machine.
set -euo pipefail
export LC_ALL=C
if (($# < 1)); then
    echo "usage: $0 SLOPFISH [THREADS=1] [GAMES=8]" >&2
    exit 2
fi
declare -r slopfish=$1 out=$(mktemp -d)
declare -ri threads=${2:-1} games=${3:-8}
trap 'rm -r "$out"' EXIT

# Each game is called a draw after ten moves a side.
taskset -c "${CORE:-0}" "$slopfish" match --engine name=one --engine name=two \
    --each "cmd=$slopfish" "option.Threads=$threads" --games "$games" --tc st=0.4 --time-margin 1000 \
    --draw score=100000 moves=10 --max-memory 4G --out "$out" >/dev/null

awk '
    /^\[(White|Black)Usage / { sub(/.*own_turn_cpu_ms=/, ""); on_core += $1 / 1000; next }
    /^\[/ { next }
    { for (i = 1; i <= NF; i++) if ($i ~ /[0-9]s[}]$/) { gsub(/[{s}]/, "", $i); thinking += $i } }
    END {
        printf "off the core for %.2f%% of %.1f s of thinking\n", 100 * (1 - on_core / thinking), thinking
    }' "$out/games.pgn"
