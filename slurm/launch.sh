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

# srun does not inherit --cpus-per-task in every release. --wait ends a step whose other ranks outlive a dead one;
# --kill-on-bad-exit would instead kill ranks that are stopping in good order, and hide their exit code.
srun --mpi="$PAIRTILE_SLURM_MPI" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --kill-on-bad-exit=0 --wait=60 \
    "$program" run "$@"
status=$?

restarts=${SLURM_RESTART_COUNT:-0}
if ((status == stopped && restarts < PAIRTILE_MAX_RESTARTS)); then
    echo "requeueing job $SLURM_JOB_ID: restart $((restarts + 1)) of at most $PAIRTILE_MAX_RESTARTS" >&2
    scontrol requeue "$SLURM_JOB_ID"
elif ((status == stopped)); then
    echo "not requeueing after $restarts restarts; submit the job again to resume it" >&2
fi
exit "$status"
