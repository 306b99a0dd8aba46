#!/usr/bin/env bash
# Makes a folder to upload: the engine, polyglot.ini, a run.sh with this machine's tuned thread count,
# and the checksums and bench signature that its verify.sh checks.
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
install -m 755 "$(dirname "$0")/verify.sh" "$folder"

cd -- "$folder"
./slopfish bench --core none | sed -n 's/^\([0-9]*\) nodes .*/\1/p' >BENCH
sha256sum slopfish run.sh polyglot.ini BENCH >SHA256SUMS
echo "$folder is ready; its run.sh plays with Threads = $threads"
echo "SHA-256          $(sed -n 's/  slopfish$//p' SHA256SUMS)"
echo "Bench signature  $(<BENCH) nodes"
