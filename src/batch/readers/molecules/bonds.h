/* Scenes as one bond graph: their elements, and their bonds from the topology or else from the first frame. */
#pragma once

#include "batch/readers/molecules/scene.h"
#include "pairtile/symmetry.h"

/* Start it as {0}. */
typedef struct {
    pt_topology bonded; /* no atoms, but their count and their bonds */
    int32_t *elements;
    int64_t *selection, selected;
    size_t element_capacity, selection_capacity;
    bool has_guesses; /* some selected atom's bonds come from distances */
} pt_bonding;

/* Adds a scene's atoms after those already there, and selects some. With `across_box`, bonds may cross its box. */
pt_status pt_bonding_add(pt_bonding *bonding, const pt_scene *scene, const int64_t *atoms, int64_t count,
                         bool across_box, pt_error *err);
void pt_bonding_free(pt_bonding *bonding);

/* It has no weights, and points into the bonding. */
pt_bond_graph pt_bonding_graph(const pt_bonding *bonding);

/* Pairs `count` atoms of each scene so that their elements and bonds agree, and returns whether it could. It then sets
 * the partners of `our_atoms` in `partners`, which has a place for each atom of our topology. */
bool pt_pair_by_bonds(const pt_scene *ours, const int64_t *our_atoms, const pt_scene *theirs,
                      const int64_t *their_atoms, int64_t count, bool across_box, int32_t *partners, pt_error *err);

enum { PT_LARGEST_LIGAND = 1000 }; /* in atoms, all of whose pairs may be looked at */

/* Whether two atoms are bonded in our scene but their partners in another frame are not, or the reverse, going by the
 * distances. */
bool pt_bonded_in_only_one(const pt_scene *ours, const int64_t atoms[2], const pt_frame *theirs,
                           const int64_t partners[2]);
