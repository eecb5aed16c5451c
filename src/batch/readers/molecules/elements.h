/* Atoms' elements and masses, from what a file declares and from their names. */
#pragma once

#include "batch/readers/molecules/topology.h"

/* Marks the kinds of molecule and the heavy atoms, and fills in the elements and masses that the file left out, where
 * there is no doubt. */
void pt_identify_atoms(pt_topology *topology);

/* Empty for what is no atomic number. */
const char *pt_element_symbol(int64_t number);

int32_t pt_element_number(const char *symbol); /* 0 if there is none */

bool pt_atom_is_hydrogen(const pt_atom *atom);

/* Whether it counts as heavy only because nothing shows what it is. */
bool pt_atom_may_be_light(const pt_atom *atom);
