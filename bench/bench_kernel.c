/* Times a kernel job's arithmetic alone: its test × train matrix as one tile, by the methods that the job would choose,
 * from records already on the device, so expansion is included. Usage: bench_kernel JOB.json. Prints one JSON line. */
#include "batch/console/console.h"
#include "batch/job/parse.h"
#include "batch/run/task.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/engine/binding.h"
#include "core/measures/kernel/kernel.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEAST_REPEATS = 3, MOST_REPEATS = 20, CHECKED_PAIRS = 20000 };

static pt_error error;

static void check(void) {
    if (!error.status) return;
    fprintf(stderr, "bench_kernel: %s\n", error.message);
    exit(error.status);
}

static void *allocate(pt_device *device, size_t bytes) {
    void *memory = device->backend->allocate(device, bytes, &error);
    check();
    return memory;
}

/* The best time of a few, after one to warm up. Leaves the tile in `values`. */
static double time_tile(const pt_measure *measure, const pt_items *const sides[2], void *values) {
    pt_device *device = measure->device;
    const int64_t rows = sides[0]->count, columns = sides[1]->count;
    void *records[2], *slabs[2];
    for (int s = 0; s < 2; s++) {
        records[s] = allocate(device, sides[s]->count * measure->record_bytes);
        slabs[s] = allocate(device, measure->slab_bytes(measure, sides[s]->count));
        device->backend->copy(device, records[s], sides[s]->memory, sides[s]->count * measure->record_bytes);
    }
    const size_t tile_bytes = rows * columns * measure->pair_bytes[PT_VALUES];
    const pt_block block = {slabs[0],
                            slabs[1],
                            rows,
                            columns,
                            .planes = {allocate(device, tile_bytes)},
                            .scratch = allocate(device, measure->scratch_bytes(measure, rows, columns))};
    double best_s = INFINITY, total_s = 0;
    for (int repeat = 0; repeat <= LEAST_REPEATS || (repeat <= MOST_REPEATS && total_s < 0.5); repeat++) {
        const double start_s = pt_now_s();
        for (int s = 0; s < 2; s++) measure->prepare(measure, records[s], sides[s]->count, slabs[s]);
        measure->compute(measure, &block);
        device->backend->wait(device, &error);
        check();
        const double elapsed_s = pt_now_s() - start_s;
        if (repeat) best_s = fmin(best_s, elapsed_s), total_s += elapsed_s;
    }
    device->backend->copy(device, values, block.planes[PT_VALUES], tile_bytes);
    device->backend->wait(device, &error);
    return best_s;
}

/* Over random pairs, as a share of the largest of their entries. */
static double largest_error(const pt_feature_spec *definition, const pt_items *const sides[2], const void *values) {
    pt_random random = {1};
    double worst = 0, largest = 0;
    for (int k = 0; k < CHECKED_PAIRS; k++) {
        const int64_t i = pt_random_below(&random, sides[0]->count), j = pt_random_below(&random, sides[1]->count);
        const double want = pt_features_pair(definition, sides[0]->memory + i * definition->record_bytes,
                                             sides[1]->memory + j * definition->record_bytes);
        const double got = pt_real_get(definition->values, values, i * sides[1]->count + j);
        worst = isfinite(got) ? fmax(worst, fabs(got - want)) : 1e300;
        largest = fmax(largest, fabs(want));
    }
    return worst / largest;
}

/* The steps of a run, up to its first tile. */
static pt_status prepare_job(pt_running *run, const char *path, pt_error *err) {
    char *text;
    size_t bytes;
    PT_TRY(pt_job_read(path, &text, &bytes, err));
    PT_TRY(pt_job_parse(path, text, bytes, NULL, &run->job, err));
    pt_binding binding = {run->job.backend,
                          .threads = run->job.threads ? (int)run->job.threads : pt_bind_threads(run->team)};
    PT_TRY(pt_bind_device(&binding, &run->session, 0, err));
    PT_TRY(pt_kernel_task.open(run, err));
    if (!run->problem->others) return pt_fail(err, PT_EJOB, "%s: give the channels test items", path);
    PT_TRY(pt_kernel_task.load(run, &(pt_space){SIZE_MAX / 2, NULL, binding.threads}, &run->datasets, err));
    PT_TRY(pt_kernel_task.survey(run, err));
    return pt_kernel_task.prepare(run, err);
}

int main(int argc, char **argv) {
    if (argc != 2) pt_error_set(&error, PT_EUSAGE, "usage: bench_kernel JOB.json");
    check();
    pt_log_set_level(PT_LOG_WARNINGS);
    pt_running run = {.team = &pt_serial_team, .session = pt_session_of(&pt_serial_team, &pt_console, 1024 * PT_MIB)};
    if (prepare_job(&run, argv[1], &error)) {
        check();
        return error.status;
    }

    const pt_problem *problem = run.problem;
    const pt_items *const sides[] = {problem->others, problem->items};
    const pt_kernel_problem *kernel = pt_as_kernel_problem(problem);
    const double pairs = (double)sides[0]->count * (double)sides[1]->count;
    void *values = pt_alloc((size_t)pairs, pt_real_bytes(problem->precision), &error);
    check();
    const double seconds = time_tile(problem->measure, sides, values);
    const double bins = (double)sides[0]->record_bytes / (double)pt_real_bytes(problem->precision);
    printf("{\"device\": \"%s\", \"method\": \"%s\", \"seconds\": %g, \"terms_per_s\": %g, \"error\": %g}\n",
           run.session.device->name, kernel->facts->method, seconds, pairs * bins / seconds,
           largest_error(&kernel->definition, sides, values));
    free(values);
    return 0;
}
