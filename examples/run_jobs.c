/* Running jobs from an MPI program: the ranks split into a group for each job file, and the groups work side by side.
 * Usage: mpirun -n RANKS run_jobs JOB.json... */
#include <pairtile.h>

#include <stdio.h>

static pt_status run_in_group(const char *job_path, int job) {
    MPI_Comm group;
    int rank;
    MPI_Comm_split(MPI_COMM_WORLD, job, 0, &group);
    MPI_Comm_rank(group, &rank);
    pt_error err = {0};
    pt_run(group, job_path, &(pt_run_options){.quiet = true}, &err);
    if (rank == 0) fprintf(err.status ? stderr : stdout, "%s: %s\n", job_path, err.status ? err.message : "done");
    MPI_Comm_free(&group);
    return err.status;
}

int main(int argc, char **argv) {
    int provided, rank, ranks;
    pt_run_prepare();
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int jobs = argc - 1;
    pt_status status = PT_EUSAGE;
    if (jobs >= 1 && jobs <= ranks)
        status = run_in_group(argv[1 + rank % jobs], rank % jobs);
    else if (rank == 0)
        fprintf(stderr, "run_jobs: give one job file or more, and at least a rank for each\n");
    MPI_Finalize();
    return status;
}
