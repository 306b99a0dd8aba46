#!/usr/bin/env bash
# Plays the engine with one piece of chess reasoning put back against the engine without it, for each
# piece, and draws one chart of Elo. Run it again to resume.
# Usage: scripts/ablation.sh FOLDER [GAMES=200] [NODES=5000]
# The control network and its twin are trained in CONTROL (runs/control), on the positions in its
# folder `data`. 300,000 are made if there is none.
set -euo pipefail
cd "$(dirname "$0")/.."
declare -r folder=${1:?the folder for the matches} control=${CONTROL:-runs/control}
declare -ri games=${2:-200} nodes=${3:-5000}
declare -r engine=target/experiments/release/slopfish slopfish=target/release/slopfish
PATH=$PATH:/usr/games
command -v stockfish >/dev/null || { echo "stockfish is not installed" >&2; exit 2; }
cargo build --release
cargo build --release --no-default-features --features experiments --target-dir target/experiments

[[ -e $control/data ]] || {
    "$slopfish" datagen --seed 100 --nodes 200 --positions 300000 --out "$control/unfinished"
    mv "$control/unfinished" "$control/data"
}
[[ -e $control/chess.bin ]] || {
    cargo run --release -p slopfish-trainer --example relabel -- stockfish 1 \
        <"$control/data/positions.bin" >"$control/chess.part"
    mv "$control/chess.part" "$control/chess.bin"
}
# The games' results are left out, since they would teach the control the rule.
"$slopfish" train "$control/data" --epochs 6 --result-weight 0 --out "$control/twin"
"$slopfish" train "$control/chess.bin" --epochs 6 --result-weight 0 --out "$control/chess"

play() { # FOLDER NAME OPTION [WORD OF THE OPPONENT...]
    "$slopfish" match --engine "cmd=$engine" "name=$2" "option.$3" \
        --engine "cmd=$engine" name=Slopfish "${@:4}" --each option.Threads=1 option.Hash=4 \
        --games "$games" --nodes "$nodes" --resign score=700 moves=2 --draw score=15 moves=6 after=25 \
        --concurrency "$(nproc)" --out "$folder/$1"
}
play root-only 'rule at the root only' ablate_rule_below_root=1
play stand-pat 'stand-pat despite a capture' ablate_stand_pat=1
play null-move 'null move at forced nodes' ablate_null_move=1
play exchange 'chess exchange evaluation' ablate_exchange=1
play control 'network with chess labels' "EvalFile=$control/chess/network.nnue" \
    "option.EvalFile=$control/twin/network.nnue"
"$slopfish" plot "$folder"
