/* Each item's nearest neighbours, or all within a cutoff. */
#ifndef PAIRTILE_NEIGHBORS_H
#define PAIRTILE_NEIGHBORS_H

#include "pairtile/problem.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    size_t size;
    int64_t k; /* set one of these two */
    double cutoff;
} pt_neighbor_options;

/* Nearest first, ties to the lower index. Within one set, no item is its own neighbour. */
typedef struct {
    pt_array index, distance; /* rows × k; with a cutoff, all rows' in turn */
    pt_array indptr;          /* with a cutoff: row i has those from indptr[i] to indptr[i + 1] − 1 */
} pt_neighbors;

PT_API pt_status pt_neighbors_find(pt_problem *problem, const pt_items *rows, const pt_items *columns,
                                   const pt_neighbor_options *options, pt_neighbors **neighbors, pt_error *err);
PT_API void pt_neighbors_free(pt_neighbors *neighbors);

#ifdef __cplusplus
}
#endif

#endif
