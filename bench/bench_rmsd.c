/* Times the RMSD arithmetic alone, on one tile whose slabs are ready, and prints one line of JSON.
 * Usage: bench_rmsd BACKEND FRAMES ATOMS [THREADS [ROWS [plain|unfitted|apart|symmetry|groups [TOLERANCE]]]]
 * The tile is ROWS × FRAMES, square by default. `apart` fits on every other atom; `symmetry` tries 8 permutations.
 * `groups` searches a swap for every 15 atoms, about as many as a protein's heavy atoms have.
 * A tolerance in Å asks for the fast measure. */
#include "bench/chain.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"
#include "kernels/backends.h"
#include "kernels/rmsd.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHECKED_PAIRS = 2000, MOST_RUNS = 200 };

typedef struct {
    int64_t rows, columns, atoms;
    const char *mode;
    double tolerance;
    pt_device *device;
    pt_measure *measure;
    pt_rmsd_spec spec;
    double *records, *weights; /* the rows' frames, then the columns'; the weights, then the fit's */
    int32_t *permutations;
    pt_symmetry *symmetry;
    pt_buffer uploaded, slabs[2], values, scratch;
} bench;

/* A chain of unlike atoms, with a pair of like ones on every thirteenth. */
static pt_status find_groups(bench *b, pt_error *err) {
    int32_t *elements = pt_alloc(3 * b->atoms, sizeof *elements, err);
    if (!elements) return PT_ENOMEM;
    int32_t *bonds = elements + b->atoms;
    for (int32_t i = 0, stem = 0; i < b->atoms; i++) {
        bonds[2 * i] = i, bonds[2 * i + 1] = stem;
        elements[i] = i % 15 < 13 ? 10 + i : 6;
        if (i % 15 < 13) stem = i;
    }
    const pt_bond_graph graph = {sizeof graph, b->atoms, elements, .bond_count = b->atoms, .bonds = bonds};
    if (!pt_symmetry_find(&graph, &b->symmetry, err)) b->spec.symmetry = *b->symmetry;
    free(elements);
    return err->status;
}

static pt_status describe(bench *b, pt_error *err) {
    b->records = pt_alloc((b->rows + b->columns) * b->atoms, 3 * sizeof(double), err);
    b->weights = pt_alloc(2 * b->atoms, sizeof(double), err);
    b->permutations = pt_alloc(CHAIN_PERMUTATIONS * b->atoms, sizeof(int32_t), err);
    if (!b->records || !b->weights || !b->permutations) return PT_ENOMEM;
    make_chains(b->records, b->rows + b->columns, b->atoms);
    for (int64_t i = 0; i < b->atoms; i++) b->weights[i] = 1, b->weights[b->atoms + i] = i % 2;
    b->spec = (pt_rmsd_spec){.atoms = b->atoms, .weights = b->weights, .fit_weights = b->weights, .refit = true};
    if (!strcmp(b->mode, "unfitted")) {
        b->spec.fit_weights = NULL;
    } else if (!strcmp(b->mode, "apart")) {
        b->spec.fit_weights = b->weights + b->atoms;
    } else if (!strcmp(b->mode, "symmetry")) {
        make_permutations(b->permutations, b->atoms);
        b->spec.permutations = b->permutations;
        b->spec.permutation_count = CHAIN_PERMUTATIONS;
    } else if (!strcmp(b->mode, "groups")) {
        PT_TRY(find_groups(b, err));
    } else if (strcmp(b->mode, "plain") != 0) {
        return pt_fail(err, PT_EUSAGE, "there is no mode \"%s\"; use plain, unfitted, apart, symmetry or groups",
                       b->mode);
    }
    if (b->tolerance > 0 && pt_rmsd_can_be_fast(&b->spec)) {
        b->spec.sample = b->records;
        b->spec.sample_count = pt_min(b->rows + b->columns, 32);
        b->spec.demand.absolute = 2 * b->tolerance;
    }
    return b->device->backend->measure_rmsd(b->device, &b->spec, &b->measure, err);
}

static pt_status prepare(bench *b, int64_t first, int64_t count, pt_buffer *slab, pt_error *err) {
    const size_t bytes = count * b->measure->record_bytes;
    if (pt_buffer_reserve(&b->uploaded, b->device, bytes, err) ||
        pt_buffer_reserve(slab, b->device, b->measure->slab_bytes(b->measure, count), err))
        return err->status;
    b->device->backend->copy(b->device, b->uploaded.memory, b->records + first * b->atoms * 3, bytes);
    b->measure->prepare(b->measure, b->uploaded.memory, count, slab->memory);
    return b->device->backend->wait(b->device, err);
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median of half a second's runs, and at least three. */
static pt_status time_tile(bench *b, double *seconds, pt_error *err) {
    if (pt_buffer_reserve(&b->values, b->device, b->rows * b->columns * sizeof(float), err) ||
        pt_buffer_reserve(&b->scratch, b->device, b->measure->scratch_bytes(b->measure, b->rows, b->columns), err))
        return err->status;
    const pt_block block = {b->slabs[0].memory, b->slabs[1].memory,           b->rows,
                            b->columns,         .planes = {b->values.memory}, .scratch = b->scratch.memory};
    double times[MOST_RUNS];
    int runs = 0;
    for (double total = 0; runs < 3 || (runs < MOST_RUNS && total < 0.5); total += times[runs++]) {
        const double start = pt_now_s();
        b->measure->compute(b->measure, &block);
        if (b->device->backend->wait(b->device, err)) return err->status;
        times[runs] = pt_now_s() - start;
    }
    qsort(times, runs, sizeof *times, by_value);
    *seconds = times[runs / 2];
    return PT_OK;
}

/* The largest error among randomly chosen entries; NaN if any is. */
static pt_status check_tile(const bench *b, double *worst, pt_error *err) {
    pt_random random = {2};
    *worst = 0;
    for (int k = 0; k < CHECKED_PAIRS; k++) {
        const int64_t i = pt_random_below(&random, b->rows), j = pt_random_below(&random, b->columns);
        float got;
        b->device->backend->copy(b->device, &got, (const float *)b->values.memory + i * b->columns + j, sizeof got);
        if (b->device->backend->wait(b->device, err)) return err->status;
        const double *row = b->records + i * b->atoms * 3, *column = b->records + (b->rows + j) * b->atoms * 3;
        const double error = fabs(got - pt_rmsd_pair(&b->spec, row, column, NULL, NULL));
        if (error > *worst || isnan(error)) *worst = error;
    }
    return PT_OK;
}

static void run(bench *b, pt_error *err) {
    double seconds = 0, error = 0;
    if (!describe(b, err) && !prepare(b, 0, b->rows, &b->slabs[0], err) &&
        !prepare(b, b->rows, b->columns, &b->slabs[1], err) && !time_tile(b, &seconds, err) &&
        !check_tile(b, &error, err))
        printf("{\"device\": \"%s\", \"threads\": %d, \"mode\": \"%s\", \"rows\": %" PRId64 ", \"columns\": %" PRId64
               ", \"atoms\": %" PRId64 ", \"pairs_per_s\": %.4g, \"error\": %.2g}\n",
               b->device->name, b->device->threads, b->mode, b->rows, b->columns, b->atoms,
               (double)(b->rows * b->columns) / seconds, error);
    pt_buffer *buffers[] = {&b->uploaded, &b->slabs[0], &b->slabs[1], &b->values, &b->scratch};
    for (size_t k = 0; k < PT_COUNT_OF(buffers); k++) pt_buffer_release(buffers[k], b->device);
    pt_measure_destroy(b->measure);
    b->device->backend->close(b->device);
    free(b->records);
    free(b->weights);
    free(b->permutations);
    pt_symmetry_free(b->symmetry);
}

int main(int argc, char **argv) {
    bench b = {.columns = argc > 2 ? strtoll(argv[2], NULL, 10) : 0,
               .atoms = argc > 3 ? strtoll(argv[3], NULL, 10) : 0,
               .mode = argc > 6 ? argv[6] : "plain",
               .tolerance = argc > 7 ? strtod(argv[7], NULL) : 0};
    const long threads = argc > 4 ? strtol(argv[4], NULL, 10) : 1;
    b.rows = argc > 5 ? strtoll(argv[5], NULL, 10) : b.columns;
    pt_error err = {0};
    const pt_backend *backend;
    if (b.rows < 1 || b.columns < 1 || b.atoms < CHAIN_LEAST_ATOMS || threads < 1)
        pt_error_set(&err, PT_EUSAGE,
                     "give BACKEND FRAMES ATOMS [THREADS [ROWS [MODE [TOLERANCE]]]], with %d atoms or more",
                     CHAIN_LEAST_ATOMS);
    else if (!pt_backend_find(argv[1], &backend, &err) && !backend->open(0, threads, &b.device, &err))
        run(&b, &err);
    if (err.status) fprintf(stderr, "bench_rmsd: %s\n", err.message);
    return err.status;
}
