/* Pairing the atoms of two copies of a molecule by their bonds. */
#pragma once

#include "pairtile/symmetry.h"

/* The first half of the graph's selection is of one copy, and the second half of the other. `partners` gets a place in
 * the second half for each in the first, or −1 for all if no pairing keeps the elements and the bonds. */
pt_status pt_copies_pair(const pt_bond_graph *graph, int64_t *partners, pt_error *err);
