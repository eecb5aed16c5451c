/* Pairing a system's selected atoms with the leading ones in the order given. */
#include "batch/readers/molecules/comparison.h"

#include "batch/console/console.h"
#include "batch/readers/molecules/pairs.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static pt_pairs pairs_of(const pt_comparison *c, const pt_system *system, const int64_t *ours, const int64_t *theirs,
                         int64_t count) {
    return (pt_pairs){.ours = {c->scene->topology, ours, c->scene->path},
                      .theirs = {system->scene.topology, theirs, system->scene.path},
                      .count = count};
}

/* `key` is "select" or "fit". */
static pt_status select_as_many(const pt_comparison *c, const pt_system *system, const pt_selection *selection,
                                const char *key, size_t count, pt_integers *atoms, pt_error *err) {
    const pt_scene *ours = c->scene, *theirs = &system->scene;
    const pt_key_text name = pt_own_key(system, key);
    pt_error failure = {0};
    if (pt_select(selection, name.text, theirs, atoms, &failure)) {
        if (theirs->topology->path || !ours->topology->path) return pt_fail(err, failure.status, "%s", failure.message);
        return pt_fail(err, failure.status,
                       "%s (it has %" PRId64 " atoms, so the job's topology of %" PRId64 " cannot serve)",
                       failure.message, theirs->topology->count, ours->topology->count);
    }
    if (atoms->count == count) return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "%s takes %zu atoms of %s, but their partners in %s are %zu; they pair up one to one, so "
                   "give %s a \"%s\" or a \"topology\" that fits, or set \"match\"",
                   name.text, atoms->count, theirs->path, ours->path, count, pt_system_role(system), key);
}

static pt_status pair_measured(const pt_comparison *c, pt_system *system, pt_error *err) {
    pt_integers measured;
    const pt_selection *selection = system->select ? system->select : &c->job->frames.select;
    if (!select_as_many(c, system, selection, "select", c->measured, &measured, err))
        for (int64_t i = 0; i < c->measured; i++) system->partners[c->record[i]] = (int32_t)measured.values[i];
    free(measured.values);
    return err->status;
}

static bool in_one_protein(const pt_atom *a, const pt_atom *b) {
    return a->protein && b->protein && pt_atoms_share_chain(a, b);
}

/* Whether the system's measured residues have other numbers than ours, while the fitted ones beside them have not. */
static bool only_measured_are_renumbered(const pt_comparison *c, const pt_system *system, const pt_pairs *fitted) {
    const pt_atom *ours = fitted->ours.topology->atoms, *theirs = fitted->theirs.topology->atoms;
    const pt_atom *our_measured = &ours[c->record[0]], *our_fitted = &ours[fitted->ours.atoms[0]];
    const pt_atom *their_measured = &theirs[system->partners[c->record[0]]];
    const pt_atom *their_fitted = &theirs[fitted->theirs.atoms[0]];
    return in_one_protein(our_measured, our_fitted) && our_measured->residue_number != their_measured->residue_number &&
           our_fitted->residue_number == their_fitted->residue_number;
}

/* The job's "fit" was written for the job's topology. A mutation changes a few of its residues' names; a system that
 * is numbered differently changes most. */
static pt_status check_reused_fit(const pt_comparison *c, const pt_system *system, const pt_integers *fitted,
                                  pt_error *err) {
    const pt_pairs pairs = pairs_of(c, system, c->fitted.values, fitted->values, (int64_t)fitted->count);
    const char *role = pt_system_role(system);
    pt_differences found;
    if (pt_pairs_compare(&pairs, &found, err) || found.residues == 0) return err->status;
    const bool renumbered =
        pairs.ours.topology != pairs.theirs.topology && only_measured_are_renumbered(c, system, &pairs);
    const int64_t conflicts = found.conflicting_residues;
    if ((renumbered && conflicts > 0) || (conflicts > 1 && 2 * conflicts > found.residues))
        return pt_fail(err, PT_EDATA,
                       "\"fit\" picks residues of other names in %s, %" PRId64 " of %" PRId64
                       ": %s; give %s its own \"fit\"",
                       role, conflicts, found.residues, pt_pair_describe(&pairs, found.residue_names).text, role);
    if (renumbered)
        pt_warn("%s: %s's \"select\" has other residue numbers than the job's, but \"fit\" keeps the job's; "
                "give %s its own \"fit\"",
                system->scene.path, role, role);
    return PT_OK;
}

static pt_status place_fitted(const pt_comparison *c, pt_system *system, const pt_integers *fitted, pt_error *err) {
    for (size_t i = 0; i < fitted->count; i++) {
        int32_t *partner = &system->partners[c->fitted.values[i]];
        if (*partner >= 0 && *partner != fitted->values[i])
            return pt_fail(err, PT_EDATA,
                           "atom %" PRId64 " pairs with %s's atom %" PRId32 " in \"select\", but with %" PRId64
                           " in \"fit\"; give %s a \"fit\" that agrees with its \"select\"",
                           c->fitted.values[i], pt_system_role(system), *partner, fitted->values[i],
                           pt_system_role(system));
        *partner = (int32_t)fitted->values[i];
    }
    return PT_OK;
}

/* Fitted atoms that are all measured already have their partners. */
static pt_status pair_fitted(const pt_comparison *c, pt_system *system, pt_error *err) {
    if (!system->fit && c->atoms == c->measured) return PT_OK;
    pt_integers fitted;
    select_as_many(c, system, system->fit ? system->fit : &c->job->frames.fit, "fit", c->fitted.count, &fitted, err);
    if (!err->status && !system->fit) check_reused_fit(c, system, &fitted, err);
    if (!err->status) place_fitted(c, system, &fitted, err);
    free(fitted.values);
    return err->status;
}

/* Checks the record from place `first` on. A list of the system's atoms states their order, and is taken at its word.
 */
static pt_status check_pairs(const pt_comparison *c, const pt_system *system, int64_t first, pt_error *err) {
    bool *any_order = pt_comparison_moved_atoms(c, err);
    int64_t *theirs = pt_system_partners(system, c->record, c->atoms, err);
    if (any_order && theirs) {
        for (int64_t i = 0; i < c->atoms; i++)
            any_order[i] |= pt_selection_is_listed(i < c->measured ? system->select : system->fit);
        pt_pairs pairs = pairs_of(c, system, c->record + first, theirs + first, c->atoms - first);
        pairs.any_order = any_order + first;
        pairs.any_bonds = pt_selection_is_listed(system->select);
        pt_pairs_check(
            &pairs, "set \"match\" or, for a ligand, \"symmetry\": \"auto\"; or list the second file's atoms by index",
            &(bool){false}, err);
    }
    free(any_order);
    free(theirs);
    return err->status;
}

pt_status pt_comparison_pair_in_order(const pt_comparison *comparison, pt_system *system, pt_error *err) {
    const pt_comparison *c = comparison;
    /* A reference with the leading topology has the same atoms, wherever they lie in its first frame. */
    const bool same_measured = system->scene.topology == c->scene->topology && !system->select;
    if (same_measured && !system->fit) return PT_OK;
    system->partners = pt_alloc(c->scene->topology->count, sizeof *system->partners, err);
    if (!system->partners) return PT_ENOMEM;
    memset(system->partners, -1, c->scene->topology->count * sizeof *system->partners);
    for (int64_t i = 0; same_measured && i < c->measured; i++) system->partners[c->record[i]] = (int32_t)c->record[i];
    if (!same_measured) PT_TRY(pair_measured(c, system, err));
    bool by_bonds = false;
    if (!same_measured && c->job->auto_symmetry && !pt_selection_is_listed(system->select))
        PT_TRY(pt_comparison_pair_by_bonds(c, system, &by_bonds, err));
    PT_TRY(pair_fitted(c, system, err));
    return check_pairs(c, system, by_bonds ? c->measured : 0, err);
}
