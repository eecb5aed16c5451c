/* The kernel's rows among the samples, in float32 on the device: the whole matrix if that fits, and else a cache.
 * Either gives the same bits.
 *
 * With the matrix, every rank has all of it. With a cache, each has its own share of every row's columns. */
#pragma once

#include "core/analysis/svm/samples.h"
#include "core/analysis/svm/sums.h"

enum { PT_MOST_BANDS = 32 };

typedef struct {
    pt_session *session;
    const pt_svm_samples *samples;
    pt_pass pass; /* that computes them; its views and tiles are set for each use */
    pt_need taken;
    pt_buffer memory;
    bool whole;

    /* Rows are cached a band of columns at a time. A band is some whole classes. */
    int bands;
    int64_t band_starts[PT_MOST_BANDS + 1];
    /* The cache is a ring of segments. Places are counted on past its end, and so tell whether a row is still there. */
    int64_t segment_floats, next_place;
    int64_t *places;  /* [band][sample]; negative until it is computed */
    int64_t *missing; /* the items whose rows have the last places given out, but are yet to be computed */
    size_t missing_count, missing_capacity;

    pt_sums sums;
} pt_svm_rows;

/* What the rows take, when the device's pool has `room` left and so many problems are to read them. */
pt_need pt_svm_rows_need(const pt_problem *problem, int64_t samples, int64_t problems, double room, bool *whole);

/* Collective. Takes what memory is left. Close them on failure too; closing zeros is fine. */
pt_status pt_svm_rows_open(pt_svm_rows *rows, const pt_problem *problem, const pt_svm_samples *samples, pt_pass pass,
                           int64_t problems, pt_error *err);
void pt_svm_rows_close(pt_svm_rows *rows);

/* The samples from `first` to `end`, which are of one class, with this rank's part of them. */
pt_svm_run pt_svm_rows_run(const pt_svm_rows *rows, int64_t first, int64_t end);

/* to[j − run.first] += Σ value × K(index, j) over the terms, in their order, for this rank's part of the run. */
typedef struct {
    const pt_svm_slot *terms; /* on the host; their indices are those of samples */
    int64_t count;
    float decay;
    pt_svm_run run;
    double *to;
} pt_svm_update;

/* Queues updates that do not overlap. If `step` is not NULL, a stop gives them up, under that name. */
pt_status pt_svm_rows_add(pt_svm_rows *rows, const pt_svm_update *updates, int64_t count, const char *step,
                          pt_error *err);

/* Queues the values among some of the problem's items, into a block of floats. */
pt_status pt_svm_rows_block(pt_svm_rows *rows, const int64_t *items, int64_t count, float *block, int64_t stride,
                            pt_error *err);
