#!/usr/bin/env bash
# One shard of a datagen run for each task of an array that counts from 1.
# Usage: sbatch --array=1-8 scripts/slurm/datagen.sbatch FOLDER [DATAGEN FLAGS...]
# Submit it again to resume. SLOPFISH names the binary, if it is not on PATH.
#SBATCH --job-name=slopfish-datagen
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
set -euo pipefail
declare -r folder=${1:?the folder for the shards}
declare -ri shard=${SLURM_ARRAY_TASK_ID:?submit it with --array=1-N} shards=$SLURM_ARRAY_TASK_MAX

# srun does not inherit --cpus-per-task in every release of Slurm.
exec srun --ntasks=1 --cpus-per-task="$SLURM_CPUS_PER_TASK" "${SLOPFISH:-slopfish}" datagen "${@:2}" \
    --threads "$SLURM_CPUS_PER_TASK" --shard "$shard/$shards" --out "$folder/shard-$shard"
