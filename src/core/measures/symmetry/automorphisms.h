/* The automorphisms of a coloured graph. */
#pragma once

#include "core/measures/symmetry/graph.h"

/* Each row has every vertex's image. The identity is first. */
typedef struct {
    int32_t count;
    int32_t *rows;
    size_t capacity;
} pt_automorphisms;

/* Finds one automorphism for each way of permuting the selected vertices: those whose atoms have a place of 0 or more.
 * Refuses more than PT_MAX_PERMUTATIONS. On failure too, free the rows. */
pt_status pt_automorphisms_find(const pt_graph *graph, const int32_t *places, int64_t *steps_left,
                                pt_automorphisms *found, pt_error *err);

/* Whether some automorphism takes one vertex to the other. If so, `map` has every vertex's image under it. */
bool pt_automorphism_between(const pt_graph *graph, int32_t from, int32_t to, int64_t *steps_left, int32_t *map,
                             pt_error *err);
