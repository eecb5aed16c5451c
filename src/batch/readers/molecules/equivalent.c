/* A job's "symmetry": "auto". */
#include "batch/readers/molecules/comparison.h"

#include "batch/console/console.h"
#include "batch/readers/molecules/bonds.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"
#include "kernels/rmsd/groups/symmetry.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_LISTED_GROUPS = 16, MOST_LISTED_ATOMS = 12 };

/* ---- The groups ---- */

static void note_group(const pt_comparison *c, const pt_symmetry_group *group) {
    const int32_t *places = c->symmetry->table + group->start;
    const pt_topology *topology = c->scene->topology;
    char list[MOST_LISTED_ATOMS * 24 + 48];
    int used = 0;
    for (int64_t i = 0; i < pt_min(group->atoms, MOST_LISTED_ATOMS); i++) {
        const int64_t atom = c->record[places[i]];
        used += snprintf(list + used, sizeof list - used, " %s (%" PRId64 ")", topology->atoms[atom].name, atom);
    }
    used += snprintf(list + used, sizeof list - used, "%s", group->atoms > MOST_LISTED_ATOMS ? " and more" : "");
    const pt_atom *first = &topology->atoms[c->record[places[0]]];
    if (topology->has_residues)
        snprintf(list + used, sizeof list - used, " in %s %" PRId32, first->residue, first->residue_number);
    pt_note("  %" PRId32 " permutations of%s", group->order, list);
}

static void note_groups(const pt_comparison *c, bool guessed) {
    pt_note("found %" PRId64 " group%s of equivalent atoms, by the bonds that %s %s", c->symmetry->group_count,
            c->symmetry->group_count == 1 ? "" : "s",
            guessed ? "distances show in the first frame of" : "are listed in",
            guessed ? c->rows.parts[0].trajectory.path : c->scene->path);
    for (int64_t i = 0; i < pt_min(c->symmetry->group_count, MOST_LISTED_GROUPS); i++)
        note_group(c, &c->symmetry->groups[i]);
    if (c->symmetry->group_count > MOST_LISTED_GROUPS) pt_note("  and more, which the result lists in /symmetry_group");
}

static pt_status check_search(const pt_comparison *c, pt_error *err) {
    if (c->job->gradients)
        return pt_fail(err, PT_EJOB,
                       "\"gradients\" needs at most %d permutations, and the %" PRId64
                       " groups of equivalent atoms have more; select fewer atoms, or remove \"symmetry\"",
                       PT_MAX_PERMUTATIONS, c->symmetry->group_count);
    const pt_rmsd_spec spec = pt_comparison_spec(c);
    PT_TRY(pt_rmsd_check_search(&spec, err));
    pt_note("they have more than %d permutations, so each group's best is chosen under the fit", PT_MAX_PERMUTATIONS);
    return PT_OK;
}

/* Lists the groups' products, unless they are too many. */
static pt_status multiply_groups(pt_comparison *c, pt_error *err) {
    c->permutation_count = pt_symmetry_permutation_count(c->symmetry);
    if (c->permutation_count == 0) return check_search(c, err);
    c->permutations = pt_alloc(c->permutation_count * c->atoms, sizeof *c->permutations, err);
    if (c->permutations) pt_symmetry_multiply(c->symmetry, c->permutations);
    return err->status;
}

pt_status pt_comparison_find_symmetry(pt_comparison *comparison, pt_error *err) {
    pt_comparison *c = comparison;
    pt_bonding bonding = {0};
    if (!pt_bonding_add(&bonding, c->scene, c->record, c->atoms, c->job->whole, err)) {
        pt_bond_graph graph = pt_bonding_graph(&bonding);
        graph.weights = c->weights;
        graph.fit_weights = c->fit_weights;
        if (!pt_symmetry_find(&graph, &c->symmetry, err)) note_groups(c, bonding.has_guesses);
    }
    pt_bonding_free(&bonding);
    return err->status || c->symmetry->group_count == 0 ? err->status : multiply_groups(c, err);
}

/* ---- A ligand in another order ---- */

static bool is_ligand(const pt_comparison *c) {
    for (int64_t i = 0; i < c->measured; i++)
        if (c->scene->topology->atoms[c->record[i]].protein || c->scene->topology->atoms[c->record[i]].nucleic)
            return false;
    return true;
}

pt_status pt_comparison_pair_by_bonds(const pt_comparison *comparison, pt_system *system, bool *paired, pt_error *err) {
    const pt_comparison *c = comparison;
    *paired = false;
    if (!is_ligand(c) || !system->scene.topology->atoms) return PT_OK;
    int64_t *atoms = pt_system_partners(system, c->record, c->measured, err);
    *paired = atoms && pt_pair_by_bonds(c->scene, c->record, &system->scene, atoms, c->measured, c->job->whole,
                                        system->partners, err);
    if (!*paired && !err->status)
        pt_warn("by their bonds, the selected atoms of %s and of %s are not one and the same molecule, so they are "
                "paired in order",
                c->scene->path, system->scene.path);
    free(atoms);
    return err->status;
}
