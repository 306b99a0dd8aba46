#!/usr/bin/env bash
# Fills results/ on an otherwise idle machine with two cores, in about half an hour.
# Finished runs are kept and unfinished ones resume; delete a folder to measure it again.
# Usage: scripts/results.sh [PART...]   where a part is sweeps, monitor, fairy, threads or report
set -euo pipefail
cd "$(dirname "$0")/.."
# By name, so that no path of this machine is recorded.
export PATH=$PWD/target/release:$PATH:/usr/games SLOPFISH_CONFIG=/nonexistent
declare -r variant=arbiter/peers/capture.ini

run() { # FOLDER ARGUMENT...
    grep -qs '"finished": true' "results/$1/summary.json" || slopfish "${@:2}" --out "results/$1"
}

part_sweeps() {
    local -ra peer=(--threads 1,2,4,8,22,64,128,256,512,1024 --repeats 2 --max-memory 2G)
    run sweeps/slopfish sweep --engine slopfish
    run sweeps/stockfish sweep --engine stockfish "${peer[@]}"
    run sweeps/fairy-stockfish sweep --engine fairy-stockfish "${peer[@]}" \
        --option "VariantPath=$variant" --option UCI_Variant=capture
}

part_monitor() {
    [[ -e results/xboard-game/summary.json ]] && return
    slopfish monitor --only slopfish --out results/xboard-game -- \
        xvfb-run -a xboard -fcp 'slopfish --threads 22' -scp slopfish -tc 0:05 -inc 0 -mg 1 \
        -xponder -xexit -noGUI -xanimate -saveSettingsOnExit false </dev/null
}

part_fairy() {
    run peers/fairy-stockfish match --engine cmd=slopfish \
        --engine cmd=fairy-stockfish "option.VariantPath=$variant" option.UCI_Variant=capture \
        --each option.Threads=1 option.Hash=64 --games 400 --tc 2+0.02 --concurrency 2
}

against_one_thread() { # THREADS GAMES
    run "threads/$1" match --engine cmd=slopfish "name=$1 threads" "option.Threads=$1" \
        --engine cmd=slopfish 'name=1 thread' option.Threads=1 --games "$2" --tc 5+0.05 --concurrency 2
}

part_threads() {
    against_one_thread 1024 20
    against_one_thread 22 100
}

part_report() {
    slopfish plot results
    slopfish report results --title 'Slopfish on one core'
}

(($#)) || set -- sweeps monitor fairy threads report
declare part
for part; do "part_$part"; done
