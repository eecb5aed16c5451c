/* The reductions of a tile of distances that neighbours and clusters need. All pointers are to device memory. */
#pragma once

#include "kernels/backend.h"
#include "kernels/shortlist.h"

PT_BEGIN_C

typedef struct {
    pt_type precision;
    const void *values; /* dense and row-major */
    int64_t rows, columns;
} pt_distances;

/* A shortlist for each row of a tile, or for each column. */
typedef struct {
    pt_neighbor *lists; /* one after the other */
    int64_t length;
    bool of_columns;
    int64_t first_item; /* the item that a row's list calls column 0, or a column's list row 0 */
    bool skip_diagonal;
} pt_shortlists;

/* The entries with low ≤ value ≤ high. */
typedef struct {
    double low, high;
    const double *row_highs, *column_highs; /* a `high` for each row instead, or for each column, unless NULL */
} pt_band;

typedef struct {
    int32_t row, column; /* in the tile */
    double value;
} pt_candidate;

/* What an entry adds to its row's and its column's total. With labels (≥ 0) it is its value, if they agree. Without, it
 * is 1 if its value is less than `below`. */
typedef struct {
    const int32_t *row_labels, *column_labels;
    double below;
} pt_term;

/* Counting the pairs within a cutoff. An accurate value under `low` counts, and one from there to `high` is listed. */
typedef struct {
    double low, high;
    double *row_totals, *column_totals; /* the first may be NULL */
    pt_candidate *unsure;
    int64_t capacity;
} pt_counting;

typedef struct pt_select_ops {
    /* Offers every entry to its shortlist. */
    void (*keep_nearest)(pt_device *device, const pt_distances *tile, const pt_shortlists *shortlists);

    /* Sets `found` to the number of entries in the band, and lists up to `capacity` of them, in any order. */
    void (*collect)(pt_device *device, const pt_distances *tile, const pt_band *band, pt_candidate *candidates,
                    int64_t capacity, int64_t *found);

    /* Adds in float64 and in any order, so counts are exact. `row_totals` may be NULL. */
    void (*add_up)(pt_device *device, const pt_distances *tile, const pt_term *term, double *row_totals,
                   double *column_totals);

    /* A GPU can also screen a block of a fast measure: select as it computes, and write no tile. The block is not
     * diagonal. If too many pairs matter, these change nothing and set `found` to −1.
     *
     * The first does as keep_nearest(), for a demand from below; the columns' `lists` may be NULL. The second is for a
     * demand with a cutoff, and sets `found` to the number listed. */
    void (*screen_nearest)(const pt_measure *fast, const pt_block *block, const pt_shortlists *of_rows,
                           const pt_shortlists *of_columns, int64_t *found);
    void (*screen_within)(const pt_measure *fast, const pt_block *block, const pt_counting *counting, int64_t *found);
} pt_select_ops;

PT_END_C
