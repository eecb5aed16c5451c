/* Times a job's reading alone: opening one source, and decoding it into float32 records in memory.
 * Usage: bench_reading SOURCE THREADS. Prints the rows, the bins, and the wall and CPU seconds as JSON. */
#include "batch/readers/features.h"
#include "core/base/clock.h"
#include "core/team/mpi.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 3) return PT_EUSAGE;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    pt_mpi_team ranks;
    const pt_team *team = pt_mpi_team_create(MPI_COMM_WORLD, &ranks);
    pt_shard shard = pt_shard_from_text(argv[1]);
    pt_job_channel channel = {.kernel = PT_CHI2, .train = {.shards = &shard, .count = 1}};
    const pt_job job = {.path = argv[0], .precision = PT_FLOAT32, .kernel = {.channels = &channel, .channel_count = 1}};
    pt_space space = {.memory_bytes = SIZE_MAX, .threads = (int)strtol(argv[2], NULL, 10)};
    pt_features features;
    pt_error err = {0};

    const double start_s = pt_now_s();
    const clock_t start_ticks = clock();
    if (pt_features_open(&features, &job, team, &err) || pt_features_load(&features, &job, team, &space, &err))
        fprintf(stderr, "%s\n", err.message);
    else if (team->rank == 0)
        printf("{\"rows\": %lld, \"bins\": %lld, \"wall_s\": %g, \"cpu_s\": %g}\n", (long long)features.train.count,
               (long long)features.bins[0], pt_now_s() - start_s, (double)(clock() - start_ticks) / CLOCKS_PER_SEC);

    pt_features_free(&features);
    pt_mpi_team_destroy(&ranks);
    MPI_Finalize();
    return err.status;
}
