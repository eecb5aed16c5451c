/* What the names of residues say: the kind of molecule, and which names mean the same. */
#pragma once

#include "batch/readers/molecules/topology.h"

typedef enum { PT_OTHER_RESIDUE, PT_AMINO_ACID, PT_WATER, PT_ION } pt_residue_kind;

/* Of the residue of atoms first … end − 1. */
pt_residue_kind pt_residue_kind_of(const pt_topology *topology, int64_t first, int64_t end);
bool pt_residue_is_solvent(const pt_topology *topology, int64_t first, int64_t end);    /* a water or an ion */
bool pt_residue_ends_molecule(const pt_topology *topology, int64_t first, int64_t end); /* those, or a chain's end */

/* Whether the labels show that another molecule starts between the residue at `before` and the next, at `first`. */
bool pt_molecule_starts_at(const pt_topology *topology, int64_t before, int64_t first);

bool pt_residue_is_nucleotide(const pt_topology *topology, int64_t first, int64_t end);

/* The first atom with one of these names, or −1. */
int64_t pt_find_atom(const pt_topology *topology, int64_t first, int64_t end, const char *names);

bool pt_is_amino_acid_name(const char *residue);

/* The list of the names that mean the same residue; NULL if it is not known. */
const char *pt_residue_synonyms(const char *name);

/* Whether two residue names are known to mean different things. HSD and HIS do not, nor do ALA and UNK. */
bool pt_residue_names_conflict(const char *a, const char *b);

bool pt_atom_is_backbone(const pt_atom *atom);
bool pt_atom_is_sidechain(const pt_atom *atom);

/* The name that the PDB gives an atom which a force field may call otherwise, in capitals. */
void pt_standard_name(const pt_atom *atom, char name[8]);

/* The element of an ion that CHARMM calls, say, SOD; else NULL. */
const char *pt_charmm_ion_element(const char *name);

/* Copies the letters of a name, after the digit that some hydrogens start with, and returns their count. */
size_t pt_name_letters(const char *name, char letters[8]);

/* Whether `word` is one of the words of `list`, which single blanks separate. Letter case is ignored. */
bool pt_is_one_of(const char *word, const char *list);
