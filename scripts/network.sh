#!/usr/bin/env bash
# Trains the embedded network again, in under half an hour on two cores. Run it again to resume.
# Usage: scripts/network.sh FOLDER
# The games depend on the search, so a change to the search gives another network.
set -euo pipefail
cd "$(dirname "$0")/.."
declare -r folder=${1:?the folder for the data and the networks} slopfish=${SLOPFISH:-target/release/slopfish}
declare -r base=$folder/base.nnue
mkdir -p "$folder"
git show 07a7fed:engine/networks/default.nnue >"$base"

play() { # NETWORK SEED POSITIONS FOLDER
    "$slopfish" datagen --network "$1" --nodes 800 --seed "$2" --positions "$3" --out "$4"
}

# The order of the sums, and so their rounding, depends on the number of threads.
train() { # EPOCHS RATE FOLDER DATA...
    "$slopfish" train "${@:4}" --from "$base" --epochs "$1" --learning-rate "$2" --result-weight 0 \
        --threads 1 --out "$3"
}

play "$base" 11 600000 "$folder/data-1"
train 1 0.0007 "$folder/network-1" "$folder/data-1"
play "$folder/network-1/network.nnue" 12 1000000 "$folder/data-2"
train 2 0.0005 "$folder/network-2" "$folder/data-1" "$folder/data-2"
play "$folder/network-2/network.nnue" 13 2000000 "$folder/data-3"
train 4 0.0007 "$folder/network-3" "$folder"/data-{1,2,3}
cmp "$folder/network-3/network.nnue" engine/networks/default.nnue && echo "This is the embedded network."
