/* A job's "match" by names or by sequence: it keeps the selected atoms that every system has, and reports the others.
 */
#include "batch/readers/molecules/comparison.h"

#include "batch/console/console.h"
#include "batch/readers/molecules/match/match.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_REPORTED_SYSTEMS = 8 };

static void mark(bool *marks, const pt_integers *atoms) {
    for (size_t i = 0; i < atoms->count; i++) marks[atoms->values[i]] = true;
}

/* Marks a system's own selection. NULL if it has none, and on failure. */
static bool *mark_own(const pt_system *system, const pt_selection *selection, const char *key, pt_error *err) {
    if (!selection) return NULL;
    pt_integers atoms;
    bool *marks = pt_select(selection, key, &system->scene, &atoms, err)
                      ? NULL
                      : pt_alloc(system->scene.topology->count, sizeof *marks, err);
    if (marks) mark(marks, &atoms);
    free(atoms.values);
    return marks;
}

static void unpair_outside(pt_system *system, const pt_integers *atoms, const bool *allowed) {
    for (size_t i = 0; allowed && i < atoms->count; i++) {
        int32_t *partner = &system->partners[atoms->values[i]];
        if (*partner >= 0 && !allowed[*partner]) *partner = -1;
    }
}

static pt_status match_system(const pt_comparison *c, pt_system *system, pt_matching matching, pt_error *err) {
    const int64_t count = system->scene.topology->count;
    bool *measured = mark_own(system, system->select, pt_own_key(system, "select").text, err);
    bool *fitted = mark_own(system, system->fit, pt_own_key(system, "fit").text, err);
    bool *either = measured || fitted ? pt_alloc(count, sizeof *either, err) : NULL;
    for (int64_t i = 0; either && i < count; i++) either[i] = (measured && measured[i]) || (fitted && fitted[i]);
    matching.theirs = (pt_match_side){.scene = &system->scene, .chosen = either};
    system->partners = pt_alloc(c->scene->topology->count, sizeof *system->partners, err);
    if (!err->status && !pt_match_atoms(matching, system->partners, err)) {
        unpair_outside(system, &c->selected, measured);
        unpair_outside(system, &c->fitted, fitted);
    }
    free(measured), free(fitted), free(either);
    return err->status;
}

/* ---- What is left out ---- */

typedef struct {
    char text[400];
    size_t length;
} listing;

/* Adds the residue of `first`, or the run of residues up to that of `last`. `part` names an atom, if not all go. */
static void list_loss(listing *list, const pt_atom *first, const pt_atom *last, const char *part) {
    enum { LONGEST_ENTRY = 80 };
    if (list->length + LONGEST_ENTRY > sizeof list->text) {
        snprintf(list->text + list->length, sizeof list->text - list->length, " and more");
        return;
    }
    char run[32] = "";
    if (!pt_atoms_share_residue(first, last))
        snprintf(run, sizeof run, " to %s %" PRId32, last->residue, last->residue_number);
    list->length += snprintf(list->text + list->length, sizeof list->text - list->length, "%s%s%s%s %" PRId32 "%s%s%s",
                             list->length ? ", " : "", part, *part ? " of " : "", first->residue, first->residue_number,
                             run, first->chain[0] ? " in chain " : "", first->chain);
}

static listing list_losses(const pt_topology *topology, const bool *chosen, const int32_t *partners) {
    listing list = {0};
    const pt_atom *run_start = NULL, *run_end = NULL;
    for (int64_t first = 0, end; first < topology->count; first = end) {
        end = pt_residue_end(topology, first);
        const pt_atom *start = &topology->atoms[first];
        int64_t lost = 0, paired = 0;
        for (int64_t i = first; i < end; i++) lost += chosen[i] && partners[i] < 0, paired += partners[i] >= 0;
        const bool absent = lost > 0 && paired == 0;
        if (run_start && !(absent && pt_atoms_share_chain(run_start, start))) {
            list_loss(&list, run_start, run_end, "");
            run_start = NULL;
        }
        if (absent && !run_start) run_start = start;
        run_end = start;
        for (int64_t i = first; i < end && !absent; i++)
            if (chosen[i] && partners[i] < 0) list_loss(&list, start, start, topology->atoms[i].name);
    }
    if (run_start) list_loss(&list, run_start, run_end, "");
    return list;
}

static void warn_of_losses(const pt_comparison *c, const pt_system *system, const bool *chosen) {
    int64_t all = 0, lost = 0;
    for (int64_t i = 0; i < c->scene->topology->count; i++)
        all += chosen[i], lost += chosen[i] && system->partners[i] < 0;
    if (lost > 0)
        pt_warn("%" PRId64 " of the %" PRId64 " selected atoms have no partner in %s, and are left out: %s", lost, all,
                system->scene.path, list_losses(c->scene->topology, chosen, system->partners).text);
}

static pt_status keep_paired(const pt_system *system, pt_integers *atoms, const char *key, bool by_sequence,
                             pt_error *err) {
    const size_t before = atoms->count;
    pt_system_keep_paired(system, atoms);
    if (atoms->count > 0 || before == 0) return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "no atom of \"%s\" has a partner in %s, and in the files before it; give it its own \"%s\"%s", key,
                   system->scene.path, key, by_sequence ? "" : ", or make \"match\" \"sequence\"");
}

/* Takes the marks off the atoms that stay, and lists the rest. */
static pt_status list_unpaired(pt_comparison *c, bool *chosen, pt_error *err) {
    pt_integers *unpaired = &c->unpaired;
    for (size_t i = 0; i < c->selected.count; i++) chosen[c->selected.values[i]] = false;
    for (size_t i = 0; i < c->fitted.count; i++) chosen[c->fitted.values[i]] = false;
    unpaired->values = pt_alloc(c->scene->topology->count, sizeof *unpaired->values, err);
    for (int64_t i = 0; unpaired->values && i < c->scene->topology->count; i++)
        if (chosen[i]) unpaired->values[unpaired->count++] = i;
    return err->status;
}

pt_status pt_comparison_match(pt_comparison *comparison, pt_error *err) {
    pt_comparison *c = comparison;
    bool *chosen = pt_alloc(c->scene->topology->count, sizeof *chosen, err);
    if (!chosen) return PT_ENOMEM;
    mark(chosen, &c->selected);
    mark(chosen, &c->fitted);
    pt_matching matching = {.ours = {.scene = c->scene, .chosen = chosen},
                            .by_sequence = c->job->match == PT_MATCH_SEQUENCE,
                            .by_bonds = c->job->auto_symmetry,
                            .across_box = c->job->whole};
    pt_system *system;
    for (size_t i = 0; !err->status && (system = pt_comparison_follower(c, i)); i++) {
        if (system->scene.topology == c->scene->topology && !system->select && !system->fit) continue;
        matching.quiet = i >= MOST_REPORTED_SYSTEMS;
        const size_t before = c->selected.count + c->fitted.count;
        if (match_system(c, system, matching, err) ||
            keep_paired(system, &c->selected, "select", matching.by_sequence, err) ||
            keep_paired(system, &c->fitted, "fit", matching.by_sequence, err))
            break;
        if (!matching.quiet || c->selected.count + c->fitted.count < before) warn_of_losses(c, system, chosen);
    }
    if (!err->status) list_unpaired(c, chosen, err);
    free(chosen);
    return err->status;
}
