/* Checking, by their names, atoms of two files that are paired by position. */
#pragma once

#include "batch/readers/molecules/topology.h"

typedef struct {
    const pt_topology *topology;
    const int64_t *atoms;
    const char *source; /* for messages */
} pt_atom_list;

/* ours.atoms[i] is paired with theirs.atoms[i]. */
typedef struct {
    pt_atom_list ours, theirs;
    int64_t count;
    const bool *any_order; /* [count] or NULL: the job says that this pair may differ from its residue's order */
    bool any_bonds;        /* and that the atoms may be bonded differently */
} pt_pairs;

#define PT_NO_PAIR (-1)

/* The first pair with each kind of difference, or PT_NO_PAIR. */
typedef struct {
    int64_t atom_names;
    int64_t order;         /* the names differ because a residue has the same ones in another order */
    int64_t residue_names; /* a conflict comes before a mere alias */
    int64_t residues, unlike_residues, conflicting_residues; /* counts */
} pt_differences;

/* Finds none if either file does not name its atoms. */
pt_status pt_pairs_compare(const pt_pairs *pairs, pt_differences *found, pt_error *err);

/* Refuses atoms in another order, with `advice`. Of any other difference it warns, unless `warned` is set, and sets
 * it. */
pt_status pt_pairs_check(const pt_pairs *pairs, const char *advice, bool *warned, pt_error *err);

typedef struct {
    char text[400];
} pt_pair_text;

/* "atom 1 (CA of ALA 7) of a.pdb is paired with atom 1 (H of ALA 7) of b.pdb" */
pt_pair_text pt_pair_describe(const pt_pairs *pairs, int64_t pair);
