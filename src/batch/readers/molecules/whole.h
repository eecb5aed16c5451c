/* Making whole the molecules that the periodic box has split. */
#pragma once

#include "batch/readers/molecules/box.h"
#include "batch/readers/molecules/topology.h"

typedef struct {
    int32_t atom;
    int32_t parent; /* the step of a bonded neighbour; −1 where a molecule starts */
} pt_unwrapping_step;

/* A walk over the molecules that hold the wanted atoms. Start it as {0}. */
typedef struct {
    pt_unwrapping_step *steps; /* one molecule after another, each atom after its parent */
    int64_t step_count;
    int64_t end;        /* one past the last atom on the walk */
    int32_t *step_of;   /* [topology's atoms], for the atoms on the walk */
    bool in_file_order; /* there were no complete bonds to follow */
} pt_unwrapping;

/* The molecule of `anchor` stays, and the others come to it. On failure too, free the unwrapping. */
pt_status pt_unwrapping_plan(pt_unwrapping *unwrapping, const pt_topology *topology, int64_t anchor,
                             const int64_t *wanted, int64_t wanted_count, pt_error *err);
void pt_unwrapping_free(pt_unwrapping *unwrapping);

/* Fills `whole`, one point a step: each atom at the image nearest its parent, and with `gather` each molecule with its
 * centre nearest the anchor's. The box is periodic. */
void pt_unwrap(const pt_unwrapping *unwrapping, const pt_box *box, bool gather, const pt_point *positions,
               pt_point *whole);
