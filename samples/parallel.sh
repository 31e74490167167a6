#!/usr/bin/env bash
# Splits an imgproc batch into shards, and runs them under GNU parallel. Run it again to finish what was interrupted.
#
#   samples/parallel.sh 4 -r --resize '400x400^' site/ -o 'thumbs/{dir}/{stem}.webp'
#
# For several machines that share this folder, name them in the variable that parallel reads its options from:
#
#   PARALLEL='--jobs 1 --sshlogin node1,node2 --workdir .' samples/parallel.sh 16 ...
set -euo pipefail

if (($# < 2)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 SHARDS IMGPROC-ARGUMENTS..." >&2
  exit 2
fi
shards=$1
shift

# Each job arrives as a line of input, quoted for the shell, so that parallel leaves the braces of a template alone.
for ((shard = 1; shard <= shards; shard++)); do
  printf '%q ' gpuc imgproc --shard "$shard/$shards" --skip-existing "$@"
  echo
done | parallel --line-buffer
