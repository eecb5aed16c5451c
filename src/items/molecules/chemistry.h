/* What the names of atoms and residues say: elements, masses, and the kind of molecule. */
#pragma once

#include "items/molecules/topology.h"

/* Marks the protein, and fills in the elements and masses that the file left out, where names leave no doubt. */
void pt_identify_atoms(pt_topology *topology);

bool pt_atom_is_backbone(const pt_atom *atom);
bool pt_atom_is_heavy(const pt_atom *atom); /* neither hydrogen nor a massless site */

/* Whether a molecule ends with the residue of atoms first … end − 1: a water, an ion or a protein's C terminus. */
bool pt_residue_ends_molecule(const pt_topology *topology, int64_t first, int64_t end);
bool pt_residue_is_solvent(const pt_topology *topology, int64_t first, int64_t end); /* a water or an ion */

/* Whether `word` is one of the words of `list`, which single blanks separate. Letter case is ignored. */
bool pt_is_one_of(const char *word, const char *list);
