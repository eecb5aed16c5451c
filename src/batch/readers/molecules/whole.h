/* Mending molecules that the periodic box has split. */
#pragma once

#include "batch/readers/molecules/box.h"
#include "batch/readers/molecules/topology.h"

typedef struct {
    int32_t atom;
    int32_t parent; /* the step of a bonded neighbour; −1 where a molecule starts */
} pt_mending_step;

/* A walk over the molecules that hold the wanted atoms. Start it as {0}. */
typedef struct {
    pt_mending_step *steps; /* one molecule after another, each atom after its parent */
    int64_t step_count;
    int32_t *step_of;   /* [topology's atoms], for the atoms on the walk */
    bool in_file_order; /* there were no complete bonds to follow */
} pt_mending;

/* The molecule of `anchor` stays, and the others come to it. On failure too, free the mending. */
pt_status pt_mending_plan(pt_mending *mending, const pt_topology *topology, int64_t anchor, const int64_t *wanted,
                          int64_t wanted_count, pt_error *err);
void pt_mending_free(pt_mending *mending);

/* Fills `mended`, one point a step: each atom at the image nearest its parent, and with `gather` each molecule with its
 * centre nearest the anchor's. The box is periodic. */
void pt_mend(const pt_mending *mending, const pt_box *box, bool gather, const pt_point *positions, pt_point *mended);
