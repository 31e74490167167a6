#!/usr/bin/env bash
# An imgproc batch as a Slurm job array, one shard to a task. Submit it again to finish what failed or timed out.
#
#   sbatch samples/slurm.sh -r --resize '224x224^' data/ -o 'npy/{dir}/{stem}.npy'
#
# The number of shards is SHARDS, and not the size of the array, so that "--array=3,7" repeats just those two. For
# another number, change both: SHARDS=64 sbatch --array=1-64 samples/slurm.sh ...
#
#SBATCH --job-name=imgproc
#SBATCH --array=1-16
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=16
#SBATCH --mem=16G
#SBATCH --time=1:00:00
set -euo pipefail

exec gpuc imgproc --shard "${SLURM_ARRAY_TASK_ID:?submit this with sbatch}/${SHARDS:-16}" --skip-existing "$@"
