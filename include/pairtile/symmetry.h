/* Equivalent atoms, from a bond graph. */
#ifndef PAIRTILE_SYMMETRY_H
#define PAIRTILE_SYMMETRY_H

#include "pairtile/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A system's atoms and bonds, and those of its atoms that a frame holds. */
typedef struct {
    size_t size;
    int64_t atoms;
    const int32_t *elements; /* [atoms]: atomic numbers. An atom with 0 is equivalent to no other */
    int64_t bond_count;
    const int32_t *bonds; /* [bond_count][2], in any order; repeats are ignored */

    int64_t frame_atoms;
    const int64_t *selection;            /* [frame_atoms]: each one's number in the system. NULL and 0 for all */
    const double *weights, *fit_weights; /* [frame_atoms], as in pt_rmsd_options */
} pt_bond_graph;

/* `order` rows of `atoms` entries, from `start` in the table. The first row lists the group's atoms, by their places in
 * a frame. Each later row is a permutation of it, and has the atoms that those are compared with. */
typedef struct {
    int32_t start, atoms, order;
} pt_symmetry_group;

/* Groups on disjoint atoms, in the order of their molecules. Any choice of one row from each is a symmetry. */
typedef struct {
    int64_t frame_atoms, group_count, table_length;
    const pt_symmetry_group *groups;
    const int32_t *table;
    const bool *moves; /* [frame_atoms]: whether the atom is in a group */
} pt_symmetry;

/* Finds the permutations that keep every element and bond, whatever its order, as spyrmsd does. They keep each atom in
 * its molecule, and among the selected atoms of its own weights. Hydrogens are ignored unless one is selected.
 *
 * A single group may have up to 10,000 permutations. */
PT_API pt_status pt_symmetry_find(const pt_bond_graph *graph, pt_symmetry **symmetry, pt_error *err);
PT_API void pt_symmetry_free(pt_symmetry *symmetry);

#ifdef __cplusplus
}
#endif

#endif
