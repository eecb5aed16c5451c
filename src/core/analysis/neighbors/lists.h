/* A shortlist for each row of a matrix, to which all ranks add. */
#pragma once

#include "core/engine/checkpoint.h"
#include "kernels/shortlist.h"

typedef struct {
    pt_neighbor *entries;
    int64_t rows, length;
} pt_lists;

static inline pt_neighbor *pt_lists_row(const pt_lists *lists, int64_t row) {
    return lists->entries + row * lists->length;
}

static inline size_t pt_lists_bytes(const pt_lists *lists) { return lists->rows * lists->length * sizeof(pt_neighbor); }

/* The lists start empty. The caller frees their entries. */
pt_status pt_lists_create(pt_lists *lists, pt_error *err);

/* Returns whether they were restored. */
bool pt_lists_bind(pt_lists *lists, pt_checkpoint *checkpoint);

/* Collective. Every rank gets the nearest of all ranks' entries, of which no two ranks may hold the same. */
void pt_lists_merge(pt_lists *lists, const pt_team *team);

/* Before ranks that hold the same lists add to them, all but the first keep only the bar that an entry must pass. */
void pt_lists_split(pt_lists *lists, const pt_team *team);
