/* A problem whose tiles are as wrong as their error bound allows: points on a grid, under the taxicab distance.
 * Its passes stop at every chance, and go on from nothing but the records. It runs on any number of ranks. */
#pragma once

#include "core/analysis/analysis.h"
#include "core/base/random.h"
#include "core/base/stop.h"
#include "tests/unit/one_rank.h"

#include <float.h>
#include <string.h>

enum { MOST_POINTS = 1500 };

typedef struct {
    double x, y;
} point;

typedef struct {
    int64_t count, grid_side, tile;
    double absolute_error, relative_error;
    bool stopping;
} scene;

static point points[MOST_POINTS];

static inline double taxicab(const void *self, const void *a, const void *b) {
    (void)self;
    const point *p = a, *q = b;
    return fabs(p->x - q->x) + fabs(p->y - q->y);
}

static inline double distance_of(int64_t i, int64_t j) { return taxicab(NULL, &points[i], &points[j]); }

typedef struct {
    pt_measure base;
    scene scene;
} noisy_measure;

static inline size_t slab_bytes(const pt_measure *measure, int64_t count) { return count * measure->record_bytes; }

static inline size_t no_scratch(const pt_measure *measure, int64_t rows, int64_t columns) {
    (void)measure, (void)rows, (void)columns;
    return 0;
}

static inline void copy_slab(const pt_measure *measure, const void *records, int64_t count, void *slab) {
    memcpy(slab, records, slab_bytes(measure, count));
}

/* Each entry is at one end of its bound, and at another each time that it is computed. */
static inline void compute_noisily(const pt_measure *measure, const pt_block *block) {
    static pt_random random;
    const scene *s = &((const noisy_measure *)measure)->scene;
    for (int64_t i = 0; i < block->rows; i++) {
        for (int64_t j = 0; j < block->columns; j++) {
            const double d = taxicab(NULL, (const point *)block->row_slab + i, (const point *)block->column_slab + j);
            const double error = (s->absolute_error + s->relative_error * d) * (pt_random_bits(&random) % 2 ? 1 : -1);
            ((double *)block->planes[PT_VALUES])[i * block->columns + j] = fmax(0, d + error);
        }
    }
}

static inline pt_status decode_points(void *self, int64_t first, int64_t count, void *records, pt_error *err) {
    (void)self;
    memcpy(records, points + first, count * sizeof(point));
    return err->status;
}

static inline pt_status keep_in_memory(void *saver, pt_error *err) {
    (void)saver;
    return err->status;
}

typedef pt_status (*analysis)(const pt_problem *problem, const pt_context *context, pt_error *err);

/* Scatters the scene's points, and returns the records of the analysis. */
static inline pt_datasets analyze(const scene *s, pt_job job, analysis run) {
    pt_random random = {s->count};
    for (int64_t i = 0; i < s->count; i++)
        points[i] =
            (point){(double)pt_random_below(&random, s->grid_side), (double)pt_random_below(&random, s->grid_side)};
    job.tile = s->tile;
    job.precision = PT_FLOAT64;

    const pt_backend *backend;
    pt_datasets records = {0};
    pt_items items = {.name = "train", .count = s->count, .record_bytes = sizeof(point)};
    pt_context context = {
        .job = &job, .team = &team, .memory_bytes = 256 * PT_MIB, .records = &records, .save = keep_in_memory};
    assert_ok(pt_backend_find("cpu", &backend, err) || backend->open(0, 1, &context.device, err));
    assert_ok(pt_engine_create(&team, context.device, context.memory_bytes, 0, &context.engine, err));
    assert_ok(pt_items_load(&items, &team, &(pt_space){PT_MIB, NULL, 1}, (pt_decoder){NULL, decode_points}, err));
    const noisy_measure measure = {{context.device,
                                    PT_FLOAT64,
                                    sizeof(point),
                                    {sizeof(double)},
                                    slab_bytes,
                                    no_scratch,
                                    copy_slab,
                                    compute_noisily,
                                    NULL},
                                   *s};
    const pt_problem problem = {
        .items = &items,
        .matrices = {{.name = "train", .row_items = &items, .column_items = &items, .symmetric = true}},
        .matrix_count = 1,
        .metric = {&measure.base, .absolute_error = s->absolute_error, .relative_error = s->relative_error, taxicab}};

    int stops = -1;
    pt_error failure;
    do {
        stops++;
        failure = (pt_error){0};
        if (s->stopping) pt_stop_set_deadline(DBL_MIN);
        run(&problem, &context, &failure);
        pt_stop_reset();
    } while (failure.status == PT_STOPPED);
    assert_int_equal(failure.status, PT_OK);
    assert_int_equal(stops > 0, s->stopping);
    for (size_t i = 0; i < records.count; i++) assert_null(strstr(records.entries[i].path, PT_STATE));

    pt_engine_destroy(context.engine);
    pt_items_free(&items);
    backend->close(context.device);
    return records;
}

static inline const void *result(const pt_datasets *records, const char *path, pt_type type, int64_t count) {
    const void *data = pt_datasets_data(records, path, type, count);
    if (!data) {
        fail_msg("there is no %s of %lld entries", path, (long long)count);
        abort(); /* not reached; static analysis does not know that */
    }
    return data;
}
