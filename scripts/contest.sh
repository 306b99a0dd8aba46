#!/usr/bin/env bash
# Makes a folder to upload: the engine, polyglot.ini, and a run.sh with this machine's tuned thread count.
# Usage: scripts/contest.sh SLOPFISH FOLDER
set -euo pipefail
declare -r engine=${1:?the slopfish binary} folder=${2:?the folder to make}

declare handshake
handshake=$(echo uci | "$engine")
grep '^info string' <<<"$handshake" >&2 || true
declare -ri threads=$(sed -n 's/^option name Threads type spin default \([0-9]*\) .*/\1/p' <<<"$handshake")

mkdir -p "$folder"
install -m 755 "$engine" "$folder/slopfish"
cp "$(dirname "$0")/../polyglot.ini" "$(dirname "$0")/../LICENSE" "$folder"
# The count goes in a flag, because the engine sets aside tuning from another processor.
cat >"$folder/run.sh" <<SCRIPT
#!/bin/sh
exec "\$(dirname "\$0")/slopfish" --threads $threads "\$@"
SCRIPT
chmod +x "$folder/run.sh"
echo "$folder is ready; its run.sh plays with Threads = $threads"
