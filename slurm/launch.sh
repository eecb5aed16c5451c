#!/usr/bin/env bash
# What every batch script does: runs pairtile on the allocation, and requeues the job if it stopped in good order.
# Usage, inside a batch job: launch.sh JOB.json [FLAG OF `pairtile run`]...
here=$(dirname "$0")
# shellcheck source=slurm/site.sh
source "$here/site.sh"
set -u # only now: module systems read unset variables

readonly stopped=75
program=${PAIRTILE:-$here/../build/pairtile}
[[ -n ${PAIRTILE:-} || -x $program ]] || program=pairtile

mpi=${PAIRTILE_SLURM_MPI:-${SLURM_MPI_TYPE:-$(scontrol show config | awk '$1 == "MpiDefault" { print $3 }')}}
[[ -n ${PAIRTILE_SLURM_MPI:-} || ! $mpi =~ ^(none|\(null\)|)$ ]] || mpi=pmix

# srun does not inherit --cpus-per-task in every release. --wait ends a step whose other ranks outlive a dead one;
# --kill-on-bad-exit would instead kill ranks that are stopping in good order, and hide their exit code.
srun --mpi="$mpi" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --kill-on-bad-exit=0 --wait=60 \
    "$program" run "$@"
status=$?

restarts=${SLURM_RESTART_COUNT:-0}
if ((status == stopped && restarts < PAIRTILE_MAX_RESTARTS)); then
    # One task of an array has the id of the whole array, which would requeue them all.
    job=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
    echo "requeueing job $job: restart $((restarts + 1)) of at most $PAIRTILE_MAX_RESTARTS" >&2
    scontrol requeue "$job"
elif ((status == stopped)); then
    echo "not requeueing after $restarts restarts; submit the job again to resume it" >&2
fi
exit "$status"
