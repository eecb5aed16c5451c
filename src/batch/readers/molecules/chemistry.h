/* What the names of residues say: the kind of molecule, and which names mean the same. */
#pragma once

#include "batch/readers/molecules/topology.h"

typedef enum { PT_OTHER_RESIDUE, PT_AMINO_ACID, PT_WATER, PT_ION } pt_residue_kind;

/* Of the residue of atoms first … end − 1. */
pt_residue_kind pt_residue_kind_of(const pt_topology *topology, int64_t first, int64_t end);
bool pt_residue_is_solvent(const pt_topology *topology, int64_t first, int64_t end);    /* a water or an ion */
bool pt_residue_ends_molecule(const pt_topology *topology, int64_t first, int64_t end); /* those, or a C terminus */

bool pt_is_amino_acid_name(const char *residue);

/* Whether two residue names are known to mean different things. HSD and HIS do not, nor do ALA and UNK. */
bool pt_residue_names_conflict(const char *a, const char *b);

bool pt_atom_is_backbone(const pt_atom *atom);

/* The element of an ion that CHARMM calls, say, SOD; else NULL. */
const char *pt_charmm_ion_element(const char *name);

/* Copies the letters of a name, after the digit that some hydrogens start with, and returns their count. */
size_t pt_name_letters(const char *name, char letters[8]);

/* Whether `word` is one of the words of `list`, which single blanks separate. Letter case is ignored. */
bool pt_is_one_of(const char *word, const char *list);
