/* GROMACS's run input files, which hold each kind of molecule once, a list of how many there are, and one frame. */
#pragma once

#include "batch/readers/molecules/formats/format.h"

/* A run of equal molecules. */
typedef struct {
    int64_t kind, molecules;
} pt_tpr_block;

typedef struct {
    pt_bytes bytes;
    int64_t version, atoms;
    int real_bytes;
    bool packed; /* since GROMACS 2020, small values after the header are not padded to a word */

    pt_point box[3]; /* in nm */
    struct pt_tpr_symbol *symbols;
    pt_topology *kinds; /* each atom's segment is its molecule's name */
    pt_tpr_block *blocks;
    int64_t symbol_count, kind_count, block_count;
    pt_topology joints; /* no atoms, but the bonds between molecules */
} pt_tpr;

/* ---- tpr_interactions.c. What makes no sense sets the bytes' `overrun`. ---- */

/* A count of things that take at least `least_bytes` each in the rest of the file. */
int64_t pt_tpr_count(pt_tpr *tpr, int64_t least_bytes);

void pt_tpr_skip_force_field(pt_tpr *tpr);

/* Reads a list of each kind of interaction among the molecule's atoms, and keeps the bonds. */
pt_status pt_tpr_read_bonds(pt_tpr *tpr, pt_topology *molecule, pt_error *err);

/* ---- tpr_molecules.c ---- */

/* Lists every molecule's atoms and bonds, with residue numbers and chains. */
pt_status pt_tpr_expand(const pt_tpr *tpr, pt_topology *topology, pt_error *err);
