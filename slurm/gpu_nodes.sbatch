#!/usr/bin/env bash
# Many nodes, with a rank for each GPU. `pairtile run --dry-run` tells how many ranks a job can keep busy.
# Usage: sbatch [OPTION]... gpu_nodes.sbatch JOB.json [FLAG]...   Site settings are in site.sh.
#SBATCH --job-name=pairtile
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=2
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

# Slurm runs a copy of this script, but its command line, less the arguments, tells where the original lies.
submitted=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%o)
exec "$(dirname "${submitted%" $*"}")/launch.sh" "$@"
