/* Runs a job through the installed library. Usage: client JOB.json [KEY=VALUE]... */
#include <pairtile.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc < 2) return PT_EUSAGE;
    pt_run_prepare();
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    const pt_run_options options = {.sets = (const char *const *)argv + 2, .set_count = argc - 2, .quiet = true};
    pt_error err = {0};
    if (pt_run(MPI_COMM_WORLD, argv[1], &options, &err)) fprintf(stderr, "%s\n", err.message);
    MPI_Finalize();
    return err.status;
}
