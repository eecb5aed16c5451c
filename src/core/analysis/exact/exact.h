/* Exact distances between items, and what a tile's fast value says about them. */
#pragma once

#include "core/measures/problem.h"

/* Covers the rounding of the bounds below. */
#define PT_BOUND_MARGIN 0x1p-50

/* The values that a tile can hold for a pair at exact distance d. */
static inline double pt_fast_at_most(const pt_metric *metric, double d) {
    return (d * (1 + metric->relative_error) + metric->absolute_error) * (1 + PT_BOUND_MARGIN);
}

static inline double pt_fast_at_least(const pt_metric *metric, double d) {
    return d * (1 - metric->relative_error - PT_BOUND_MARGIN) - metric->absolute_error * (1 + PT_BOUND_MARGIN);
}

/* The least exact distance of a pair for which a tile holds `value`. */
static inline double pt_exact_at_least(const pt_metric *metric, double value) {
    const double d = (value * (1 - PT_BOUND_MARGIN) - metric->absolute_error) / (1 + metric->relative_error);
    return d > 0 ? d : 0;
}

/* The greatest. */
static inline double pt_exact_at_most(const pt_metric *metric, double value) {
    const double d = (value + metric->absolute_error) * (1 + 2 * PT_BOUND_MARGIN) / (1 - metric->relative_error);
    return metric->relative_error < 1 ? d : INFINITY;
}

/* The metric between two sets of items, which may be one set. */
typedef struct {
    pt_session *session;
    const pt_metric *metric;
    const pt_items *rows, *columns;
} pt_pairing;

/* One thread's means of measuring. */
typedef struct {
    const pt_pairing *pairing;
    char *records; /* room for two */
    pt_error failure;
} pt_exact_thread;

/* Its bits depend on the two records alone: not on their indices nor, within one set, on their order. */
double pt_exact_distance(pt_exact_thread *thread, int64_t row_item, int64_t column_item);

/* Starts to bring a column's record into the cache. */
void pt_exact_prefetch(const pt_exact_thread *thread, int64_t column_item);

bool pt_exact_copies(pt_exact_thread *thread, int64_t row_item, int64_t column_item);

typedef void (*pt_exact_step)(void *self, pt_exact_thread *thread, int64_t i);

/* Runs steps first … end − 1 on this rank's threads. */
pt_status pt_exact_for_each(const pt_pairing *pairing, int64_t first, int64_t end, pt_exact_step step, void *self,
                            pt_error *err);

/* Collective. Each rank runs its share (see pt_share_start) of `count` steps, and shows its progress. A stop gives
 * up all of them. */
pt_status pt_exact_share_out(const pt_pairing *pairing, const char *label, int64_t count, pt_exact_step step,
                             void *self, pt_error *err);

/* Warns of a cutoff within which no two items lie, which is most often one in the wrong unit. */
void pt_warn_of_small_cutoff(const pt_problem *problem, double cutoff);
