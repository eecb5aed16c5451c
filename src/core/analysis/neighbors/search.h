/* A search for neighbours, as its two kinds share it. */
#pragma once

#include "core/analysis/exact/candidates.h"
#include "pairtile/neighbors.h"

typedef struct {
    const pt_problem *problem;
    pt_neighbor_options options;
    pt_selector selector;
    pt_measure *fast; /* may be NULL */
    pt_pass pass;     /* all rows against all columns */
    pt_neighbors *result;
} pt_search;

/* The bytes of one neighbour in the result. */
static inline size_t pt_neighbor_bytes(const pt_problem *problem) {
    return sizeof(int64_t) + pt_real_bytes(problem->precision);
}
