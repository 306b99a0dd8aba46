#!/usr/bin/env bash
# Plays the engine with one piece of chess reasoning put back against the engine as it is, for each
# piece, and draws one chart of Elo.
# Usage: scripts/ablation.sh SLOPFISH FOLDER [GAMES=400] [NODES=10000]
# SLOPFISH is built with `--features experiments`.
set -euo pipefail
declare -r slopfish=${1:?the slopfish binary} folder=${2:?the folder for the matches}
declare -ri games=${3:-400} nodes=${4:-10000}
declare -rA names=(
    [ablate_rule_below_root]='rule at the root only'
    [ablate_stand_pat]='stand-pat despite a capture'
    [ablate_null_move]='null move at forced nodes'
    [ablate_exchange]='chess exchange evaluation'
)

declare switch
for switch in "${!names[@]}"; do
    "$slopfish" match --engine "cmd=$slopfish" "name=${names[$switch]}" "option.$switch=1" \
        --engine "cmd=$slopfish" name=Slopfish --each option.Threads=1 option.Hash=4 \
        --games "$games" --nodes "$nodes" --resign score=700 moves=2 --draw score=15 moves=6 after=25 \
        --concurrency "$(nproc)" --out "$folder/${switch#ablate_}"
done
"$slopfish" plot "$folder"
