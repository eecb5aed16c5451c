/* A problem whose tiles are as wrong as their error bound allows: points on a grid, under the taxicab distance.
 * Its passes stop at every chance, and go on from nothing but their last checkpoint. */
#pragma once

#include "core/base/random.h"
#include "core/engine/checkpoint.h"
#include "core/measures/problem.h"
#include "kernels/backends.h"
#include "tests/unit/check.h"

#include <float.h>
#include <stdlib.h>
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

/* The last checkpoint. */
static pt_named_array saved[32];
static size_t saved_count;

static inline pt_array take_saved(void *self, const char *name) {
    (void)self;
    pt_array array = {0};
    for (size_t i = 0; i < saved_count && !array.data; i++)
        if (!strcmp(saved[i].name, name)) array = saved[i].array, saved[i].array = (pt_array){0};
    return array;
}

static inline pt_status save_in_memory(void *self, const pt_named_array *arrays, size_t count, pt_error *err) {
    (void)self;
    while (saved_count) pt_array_free(&saved[--saved_count].array);
    for (; saved_count < count; saved_count++) {
        saved[saved_count] = arrays[saved_count];
        pt_array_copy(&arrays[saved_count].array, &saved[saved_count].array, err);
    }
    return err->status;
}

typedef pt_status analysis(pt_problem *problem, void *self, pt_error *err);

/* Scatters the scene's points, and runs the analysis until it is done. */
static inline void analyze(const scene *s, analysis *run, void *self) {
    pt_random random = {s->count};
    for (int64_t i = 0; i < s->count; i++)
        points[i] =
            (point){(double)pt_random_below(&random, s->grid_side), (double)pt_random_below(&random, s->grid_side)};

    const pt_backend *backend;
    pt_device *device;
    pt_monitor monitor = {.deadline_s = s->stopping ? DBL_MIN : 0};
    pt_session session = pt_session_of(&pt_serial_team, &monitor, 256 * PT_MIB);
    session.store = &(pt_checkpoint_store){NULL, take_saved, save_in_memory};
    assert_ok(pt_backend_find("cpu", &backend, err) || backend->open(0, 1, &device, err));
    setenv("PAIRTILE_CHECKPOINT_SECONDS", "inf", true); /* only a stop saves, however slow the machine */
    assert_ok(pt_engine_start(&session, device, 0, err));
    noisy_measure measure = {
        {device, PT_FLOAT64, sizeof(point), {sizeof(double)}, slab_bytes, no_scratch, copy_slab, compute_noisily, NULL},
        *s};
    const pt_items items = {"train", s->count, sizeof(point), .memory = (const char *)points};
    pt_problem problem = pt_problem_of(&(pt_problem_kind){.item = "point"}, &session, &items, NULL, PT_FLOAT64);
    problem.metric =
        (pt_metric){&measure.base, .absolute_error = s->absolute_error, .relative_error = s->relative_error, taxicab};
    problem.tile = s->tile;
    problem.tile_is_fixed = true;

    int stops = -1;
    pt_error failure;
    do {
        stops++;
        failure = (pt_error){0};
        monitor.has_saved = false;
    } while (run(&problem, self, &failure) == PT_STOPPED);
    assert_int_equal(failure.status, PT_OK);
    assert_int_equal(stops > 0, s->stopping);
    assert_null(session.checkpoint);
    assert_near(session.host_pool.taken_bytes, 0, 0);
    for (size_t i = 0; i < saved_count; i++) assert_null(saved[i].array.data);
    save_in_memory(NULL, NULL, 0, &failure);
    pt_engine_end(&session);
}

static inline const void *data_of(pt_array array, pt_type type, int64_t count) {
    assert_int_equal(array.type, type);
    assert_int_equal(pt_array_count(&array), count);
    return array.data;
}
