# shellcheck shell=bash
# ======== SITE SETTINGS: the one file to edit for your cluster ========
# The batch scripts read it when they start. sbatch itself takes the partition and the account from the environment,
# so run `source site.sh` once in the shell that you submit from.

# export SBATCH_PARTITION=gpu
# export SBATCH_ACCOUNT=my_project

# module load pairtile

# The program. Unless this is set, it is the one built in this checkout, or else the one on the PATH.
# export PAIRTILE=/path/to/pairtile

# How srun starts MPI ranks. `srun --mpi=list` shows the choices; MPICH usually wants pmi2. Unless this is set, it is
# the site's default, or pmix if the site has none.
# export PAIRTILE_SLURM_MPI=pmix

# How many times a job that runs out of time is put back in the queue.
export PAIRTILE_MAX_RESTARTS=${PAIRTILE_MAX_RESTARTS:-20}
