#!/usr/bin/env bash
# Trains a network in generations, each played by the network before it. Run it again to resume.
# Usage: scripts/network.sh FOLDER [START [GENERATIONS [POSITIONS]]]
# START is a network file, or "material" to begin from nothing. POSITIONS is for each generation.
set -euo pipefail
declare -r root=$(dirname "$0")/..
declare -r folder=${1:?the folder for the data and the networks} start=${2:-$root/engine/networks/default.nnue}
declare -ri generations=${3:-3} positions=${4:-20000000}
declare -r slopfish=${SLOPFISH:-$root/target/release/slopfish}

# Each network is trained from the start on all the data so far, so that no data is learnt twice.
declare -a from=(--from "$start") data=()
[[ $start != material ]] || from=()
declare player=$start
declare -i generation
for ((generation = 1; generation <= generations; generation++)); do
    data+=("$folder/data-$generation")
    "$slopfish" datagen --network "$player" --nodes 200 --seed $((100 + generation)) \
        --positions "$positions" --out "$folder/data-$generation"
    "$slopfish" train "${data[@]}" "${from[@]}" --epochs 5 --result-weight 0 --out "$folder/network-$generation"
    player=$folder/network-$generation/network.nnue
done
echo "The last network is $player."
