/* The reference's atoms, which pair up with the rows' in the order given. */
#include "batch/readers/molecules/comparison.h"

#include "batch/console/console.h"
#include "batch/readers/molecules/pairs.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool is_listed(const pt_selection *selection) { return selection->file || selection->indices.values; }
static bool is_given(const pt_selection *selection) { return selection->text || is_listed(selection); }

static pt_pairs pairs_of(const pt_comparison *c, const int64_t *ours, const int64_t *theirs, int64_t count) {
    return (pt_pairs){.ours = {c->rows.scene.topology, ours, c->rows.scene.path},
                      .theirs = {c->reference.scene.topology, theirs, c->reference.scene.path},
                      .count = count};
}

/* `key` is "select" or "fit". */
static pt_status select_as_many(const pt_comparison *c, const pt_selection *selection, const char *key, size_t count,
                                pt_integers *atoms, pt_error *err) {
    const pt_scene *ours = &c->rows.scene, *theirs = &c->reference.scene;
    const char *name = strcmp(key, "fit") ? "the reference's \"select\"" : "the reference's \"fit\"";
    pt_error failure = {0};
    if (pt_select(selection, name, theirs, atoms, &failure)) {
        if (theirs->topology->path || !ours->topology->path) return pt_fail(err, failure.status, "%s", failure.message);
        return pt_fail(err, failure.status,
                       "%s (it has %" PRId64 " atoms, so the job's topology of %" PRId64 " cannot serve)",
                       failure.message, theirs->topology->count, ours->topology->count);
    }
    if (atoms->count == count) return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "%s takes %zu atoms of %s, but their partners in %s are %zu; they pair up one to one, so "
                   "give the reference a \"%s\" or a \"topology\" that fits",
                   name, atoms->count, theirs->path, ours->path, count, key);
}

static bool takes_same_atoms(const pt_comparison *c) {
    return !is_given(&c->job->reference.select) && c->reference.scene.topology == c->rows.scene.topology;
}

static pt_status pair_measured(pt_comparison *c, pt_error *err) {
    const pt_selection *own = &c->job->reference.select;
    if (takes_same_atoms(c)) {
        memcpy(c->reference.atoms, c->rows.atoms, c->measured * sizeof *c->reference.atoms);
        return PT_OK;
    }
    pt_integers measured;
    if (!select_as_many(c, is_given(own) ? own : &c->job->frames.select, "select", c->measured, &measured, err))
        memcpy(c->reference.atoms, measured.values, c->measured * sizeof *c->reference.atoms);
    free(measured.values);
    return err->status;
}

static bool in_one_protein(const pt_atom *a, const pt_atom *b) {
    return a->protein && b->protein && pt_atoms_share_chain(a, b);
}

/* Whether the reference's measured residues have other numbers than ours, while the fitted ones beside them have not.
 */
static bool only_measured_are_renumbered(const pt_comparison *c, const pt_pairs *fitted) {
    const pt_atom *ours = fitted->ours.topology->atoms, *theirs = fitted->theirs.topology->atoms;
    const pt_atom *our_measured = &ours[c->rows.atoms[0]], *our_fitted = &ours[fitted->ours.atoms[0]];
    const pt_atom *their_measured = &theirs[c->reference.atoms[0]], *their_fitted = &theirs[fitted->theirs.atoms[0]];
    return in_one_protein(our_measured, our_fitted) && our_measured->residue_number != their_measured->residue_number &&
           our_fitted->residue_number == their_fitted->residue_number;
}

/* The job's "fit" was written for the job's topology. A mutation changes a few of its residues' names; a reference that
 * is numbered differently changes most. */
static pt_status check_reused_fit(const pt_comparison *c, const pt_integers *fitted, pt_error *err) {
    const pt_pairs pairs = pairs_of(c, c->fitted.values, fitted->values, (int64_t)fitted->count);
    pt_differences found;
    if (pt_pairs_compare(&pairs, &found, err) || found.residues == 0) return err->status;
    const bool renumbered = pairs.ours.topology != pairs.theirs.topology && only_measured_are_renumbered(c, &pairs);
    const int64_t conflicts = found.conflicting_residues;
    if ((renumbered && conflicts > 0) || (conflicts > 1 && 2 * conflicts > found.residues))
        return pt_fail(err, PT_EDATA,
                       "\"fit\" picks residues of other names in the reference, %" PRId64 " of %" PRId64
                       ": %s; give the reference its own \"fit\"",
                       conflicts, found.residues, pt_pair_describe(&pairs, found.residue_names).text);
    if (renumbered)
        pt_warn("%s: the reference's \"select\" has other residue numbers than the job's, but \"fit\" keeps the job's; "
                "give the reference its own \"fit\"",
                c->reference.scene.path);
    return PT_OK;
}

static pt_status place_fitted(pt_comparison *c, const pt_integers *fitted, pt_error *err) {
    for (size_t i = 0; i < fitted->count; i++) {
        const int64_t place = c->places[c->fitted.values[i]];
        if (place < c->measured && c->reference.atoms[place] != fitted->values[i])
            return pt_fail(err, PT_EDATA,
                           "atom %" PRId64 " pairs with the reference's atom %" PRId64
                           " in \"select\", but with %" PRId64
                           " in \"fit\"; give the reference a \"fit\" that agrees with its \"select\"",
                           c->fitted.values[i], c->reference.atoms[place], fitted->values[i]);
        c->reference.atoms[place] = fitted->values[i];
    }
    return PT_OK;
}

/* Fitted atoms that are all measured already have their partners. */
static pt_status pair_fitted(pt_comparison *c, pt_error *err) {
    const pt_selection *own = &c->job->reference.fit;
    if (!is_given(own) && c->atoms == c->measured) return PT_OK;
    if (!is_given(own) && takes_same_atoms(c)) return place_fitted(c, &c->fitted, err);
    pt_integers fitted;
    select_as_many(c, is_given(own) ? own : &c->job->frames.fit, "fit", c->fitted.count, &fitted, err);
    if (!err->status && !is_given(own)) check_reused_fit(c, &fitted, err);
    if (!err->status) place_fitted(c, &fitted, err);
    free(fitted.values);
    return err->status;
}

/* A list of the reference's atoms states their order, and is taken at its word. */
static pt_status check_pairs(const pt_comparison *c, pt_error *err) {
    bool *any_order = pt_comparison_moved_atoms(c, err);
    if (!any_order) return PT_ENOMEM;
    for (int64_t i = 0; i < c->atoms; i++)
        any_order[i] |= is_listed(i < c->measured ? &c->job->reference.select : &c->job->reference.fit);
    pt_pairs pairs = pairs_of(c, c->rows.atoms, c->reference.atoms, c->atoms);
    pairs.any_order = any_order;
    pt_pairs_check(&pairs, "write both in one order, or list the reference's atoms by index", &(bool){false}, err);
    free(any_order);
    return err->status;
}

pt_status pt_comparison_pair_reference(pt_comparison *comparison, pt_error *err) {
    pt_side *reference = &comparison->reference;
    reference->atoms = pt_alloc(comparison->atoms, sizeof *reference->atoms, err);
    if (!reference->atoms || pair_measured(comparison, err) || pair_fitted(comparison, err)) return err->status;
    reference->anchor = reference->atoms[comparison->places[comparison->rows.anchor]];
    return check_pairs(comparison, err);
}
