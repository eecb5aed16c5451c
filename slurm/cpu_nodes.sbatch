#!/usr/bin/env bash
# Nodes without GPUs: one rank on each, with a thread for each CPU that it asks for.
# Usage: sbatch [OPTION]... cpu_nodes.sbatch JOB.json [FLAG]...   Site settings are in site.sh.
#SBATCH --job-name=pairtile
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
#SBATCH --time=12:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

# Slurm runs a copy of this script, but its command line, less the arguments, tells where the original lies.
submitted=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%o)
exec "$(dirname "${submitted%" $*"}")/launch.sh" --set backend=cpu "$@"
