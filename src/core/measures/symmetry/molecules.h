/* A caller's bond graph, checked and coloured. */
#pragma once

#include "core/measures/symmetry/graph.h"
#include "pairtile/symmetry.h"

typedef struct {
    pt_graph graph;  /* a vertex for each atom, coloured by its element and weights */
    int32_t *links;  /* for pt_graph_split(): each atom itself, or PT_LEFT_OUT for a hydrogen that is ignored */
    int32_t *places; /* each atom's in a frame, or −1 if it is not there or has no weight */
    int64_t frame_atoms;
} pt_molecules;

/* On failure too, free them. */
pt_status pt_molecules_create(pt_molecules *molecules, const pt_bond_graph *given, pt_error *err);
void pt_molecules_free(pt_molecules *molecules);
