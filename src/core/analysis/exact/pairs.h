/* The pairs of a pass that lie within a cutoff, as a list and then as compressed rows. */
#pragma once

#include "core/analysis/exact/candidates.h"

/* Positions in the pass's views. A symmetric pass lists a pair once, and no item with itself. */
typedef struct {
    int32_t row, column;
} pt_pair;

/* Start it with its first three fields. */
typedef struct {
    double cutoff;
    bool symmetric;
    int64_t most;
    bool overflowed; /* there were more pairs than `most`, so the list is empty and stays so */
    pt_pair *list;
    size_t count, capacity;
    size_t shared; /* the first so many are on every rank */
} pt_pairs;

void pt_pairs_free(pt_pairs *pairs);

pt_status pt_pairs_add_tile(pt_pairs *pairs, pt_selector *selector, const pt_tile *tile, pt_error *err);

/* Collective. Every rank gets the pairs of all. */
pt_status pt_pairs_share(pt_pairs *pairs, const pt_team *team, pt_error *err);

/* Row i has the columns at starts[i] … starts[i + 1] − 1, in no order. The caller frees both, on failure too. */
typedef struct {
    int64_t *starts, *columns;
} pt_sparse_rows;

pt_status pt_pairs_to_rows(const pt_pairs *pairs, int64_t rows, pt_sparse_rows *sparse, pt_error *err);
