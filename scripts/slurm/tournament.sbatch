#!/usr/bin/env bash
# One shard of a tournament for each task of an array that counts from 1.
# Usage: sbatch --array=1-8 scripts/slurm/tournament.sbatch FOLDER [TOURNAMENT FLAGS...]
# Submit it again to resume. SLOPFISH names the binary, if it is not on PATH.
#SBATCH --job-name=slopfish-tournament
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
set -euo pipefail
declare -r folder=${1:?the folder for the shards}
declare -ri shard=${SLURM_ARRAY_TASK_ID:?submit it with --array=1-N} shards=$SLURM_ARRAY_TASK_MAX

# A tournament takes the lowest cores that it may use, so shards on one node must be bound apart.
# srun does not inherit --cpus-per-task in every release of Slurm.
exec srun --ntasks=1 --cpus-per-task="$SLURM_CPUS_PER_TASK" --cpu-bind=cores \
    "${SLOPFISH:-slopfish}" tournament "${@:2}" \
    --concurrency "$SLURM_CPUS_PER_TASK" --shard "$shard/$shards" --out "$folder/shard-$shard"
