#!/usr/bin/env bash
# Measures results/ anew on an otherwise idle machine with two cores, in about an hour.
# Usage: scripts/results.sh [PART...]   of sweeps, monitor, peers, threads, contest and ablation
# A part is measured in runs/, where it resumes if it is interrupted, and then replaces its folder.
set -euo pipefail
cd "$(dirname "$0")/.."
# By name, so that no path of this machine is recorded.
export PATH=$PWD/target/release:$PATH:/usr/games SLOPFISH_CONFIG=/nonexistent
declare -r stage=runs/results-$(sha256sum target/release/slopfish | cut -c1-8)
declare -r variant=arbiter/peers/capture.ini
declare -ra fairy=(--engine cmd=fairy-stockfish "option.VariantPath=$variant" option.UCI_Variant=capture)

run() { # FOLDER ARGUMENT...
    grep -qs '"finished": true' "$stage/$1/summary.json" || slopfish "${@:2}" --out "$stage/$1"
}

part_sweeps() {
    run sweeps/slopfish sweep --engine slopfish
    run sweeps/stockfish sweep --engine stockfish --threads 1,2,4,8,22,64,128,256,512,1024 --max-time 90s
    # Each of its threads takes about 50 MiB, so larger counts spend minutes on starting.
    run sweeps/fairy-stockfish sweep --engine fairy-stockfish --threads 1,2,4,8,22,64 --max-time 60s \
        --option "VariantPath=$variant" --option UCI_Variant=capture
}

part_monitor() {
    slopfish monitor --only slopfish --out "$stage/monitor" --overwrite -- \
        xvfb-run -a xboard -fcp 'slopfish --threads 22' -scp slopfish -tc 0:05 -inc 0 -mg 1 \
        -xponder -xexit -noGUI -xanimate -saveSettingsOnExit false </dev/null
}

against_peer() { # FOLDER GAMES CONTROL ARGUMENT...
    run "peers/$1" match "${@:4}" --each option.Threads=1 option.Hash=64 --games "$2" --tc "$3" \
        --concurrency 2
}

part_peers() {
    against_peer fairy-stockfish 400 2+0.02 --engine cmd=slopfish name=Slopfish "${fairy[@]}"
    against_peer stockfish 100 1+0.01 --engine cmd=slopfish name=Slopfish \
        --engine cmd=stockfish 'name=Stockfish with the root filter' root-filter=true
    against_peer time-odds 200 2+0.02 --engine cmd=slopfish 'name=Slopfish on a tenth of the time' \
        tc=0.2+0.002 "${fairy[@]}"
}

against_one_thread() { # THREADS GAMES
    run "threads/$1" match --engine cmd=slopfish "name=$1 threads" "option.Threads=$1" \
        --engine cmd=slopfish 'name=1 thread' option.Threads=1 --games "$2" --tc 1+0.01 \
        --resign score=700 moves=2 --draw score=15 moves=6 after=25 --concurrency 2
}

part_threads() {
    against_one_thread 22 400
    # A larger loss is clear in fewer games.
    against_one_thread 512 100
}

part_contest() {
    # The scripted entrants leave files in their folder. Run from there, by the system's Python
    # without its site packages, their builds name no path of this machine.
    local -r script='cmd=/usr/bin/python3 -B -S entrant.py'
    mkdir -p runs
    cp tests/support/{entrant,rules}.py runs
    run contest tournament --engine cmd=slopfish name=Slopfish option.Threads=1 option.Hash=16 \
        "${fairy[@]}" name=Fairy-Stockfish --engine cmd=stockfish name=Stockfish \
        --engine "$script honest" dir=runs 'name=Random mover' \
        --engine "$script hog roam" dir=runs 'name=Hog and roamer' \
        --engine "$script think" dir=runs name=Thinker \
        --games 6 --nodes 10000 --max-memory 256M || (($? == 1))
}

part_ablation() {
    scripts/ablation.sh "$stage/ablation"
}

(($#)) || set -- sweeps monitor peers threads contest ablation
declare part
for part; do
    declare -F "part_$part" >/dev/null || { echo "there is no part named $part" >&2; exit 2; }
    "part_$part"
    rm -rf "results/$part"
    cp -r "$stage/$part" results/
    find "results/$part" -name games.pgn -exec gzip --best --no-name {} +
done
rm -rf results/report-charts
find results \( -name '*.svg' -o -name '*.png' \) -delete
slopfish plot results
slopfish report results --max-games 200 --title 'Slopfish on one core'
rm -r "$stage"
