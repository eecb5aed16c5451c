#!/usr/bin/env bash
# One node, with a rank for each of its GPUs.
# Usage: sbatch [OPTION]... gpu_node.sbatch JOB.json [FLAG]...   Site settings are in site.sh.
#SBATCH --job-name=pairtile
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=2
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=2
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

# Slurm runs a copy of this script, but its command line, less the arguments, tells where the original lies.
submitted=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%o)
exec "$(dirname "${submitted%" $*"}")/launch.sh" "$@"
