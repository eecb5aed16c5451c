/* What an rmsd job compares: its frames, the atoms of a record, and their weights. */
#include "batch/readers/molecules/comparison.h"

#include "batch/console/console.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Atoms ---- */

pt_system *pt_comparison_follower(const pt_comparison *comparison, size_t number) {
    const pt_frames *rows = &comparison->rows, *reference = &comparison->reference;
    if (number + 1 < rows->system_count) return &rows->systems[number + 1];
    number -= rows->system_count - 1;
    return number < reference->system_count ? &reference->systems[number] : NULL;
}

static pt_status select_atoms(pt_comparison *c, pt_error *err) {
    const pt_system *leader = c->rows.systems;
    const pt_job_frames *wanted = &c->job->frames;
    PT_TRY(pt_select(leader->select ? leader->select : &wanted->select, "\"select\"", c->scene, &c->selected, err));
    if (c->job->fit == PT_JOB_FIT_SELECTION)
        PT_TRY(pt_select(leader->fit ? leader->fit : &wanted->fit, "\"fit\"", c->scene, &c->fitted, err));
    return c->job->match == PT_MATCH_ORDER ? PT_OK : pt_comparison_match(c, err);
}

static void place_atoms(pt_comparison *c, const pt_integers *atoms) {
    for (size_t i = 0; i < atoms->count; i++) {
        const int64_t atom = atoms->values[i];
        if (c->places[atom] >= 0) continue;
        c->places[atom] = (int32_t)c->atoms;
        c->record[c->atoms++] = atom;
    }
}

static pt_status lay_out_record(pt_comparison *c, pt_error *err) {
    c->places = pt_alloc(c->scene->topology->count, sizeof *c->places, err);
    c->record = pt_alloc(c->selected.count + c->fitted.count, sizeof *c->record, err);
    if (!c->places || !c->record) return PT_ENOMEM;
    memset(c->places, -1, c->scene->topology->count * sizeof *c->places);
    place_atoms(c, &c->selected);
    c->measured = c->atoms;
    place_atoms(c, &c->fitted);
    c->anchor = c->fitted.count ? c->fitted.values[0] : c->record[0];
    return PT_OK;
}

/* ---- Weights ---- */

static double weight_of(const pt_comparison *c, int64_t atom, pt_error *err) {
    if (c->job->weights != PT_WEIGHTS_MASS)
        return c->job->weights == PT_WEIGHTS_LIST ? c->job->weight_list.values[atom] : 1;
    const pt_atom *labels = &c->scene->topology->atoms[atom];
    if (isnan(labels->mass))
        pt_error_set(err, PT_EDATA,
                     "%s: the mass of atom %" PRId64
                     " (%s%s%s) cannot be known from its name; use a topology with masses "
                     "or elements, or give \"weights\" as a list",
                     c->scene->path, atom, labels->name, labels->residue[0] ? " in " : "", labels->residue);
    return labels->mass;
}

/* The weights of these atoms, at their places in a record. At least `least` of them must be above 0. */
static double *weigh(const pt_comparison *c, const int64_t *atoms, int64_t count, const char *key, int64_t least,
                     pt_error *err) {
    double *weights = pt_alloc(c->atoms, sizeof *weights, err);
    if (!weights) return NULL;
    int64_t weighty = 0;
    for (int64_t i = 0; i < count && !err->status; i++) {
        weights[c->places[atoms[i]]] = weight_of(c, atoms[i], err);
        weighty += weights[c->places[atoms[i]]] > 0;
    }
    if (weighty < least)
        pt_error_set(err, PT_EDATA, "%s has %" PRId64 " atoms with a weight above 0, and needs at least %" PRId64 "%s",
                     key, weighty, least, least > 1 ? ", three that are not in a line" : "");
    return weights;
}

static pt_status choose_weights(pt_comparison *c, pt_error *err) {
    const pt_scene *scene = c->scene;
    if (c->job->weights == PT_WEIGHTS_MASS && !scene->topology->atoms)
        return pt_fail(err, PT_EDATA, "\"weights\" is \"mass\", but %s does not name its atoms; add a \"topology\"",
                       scene->path);
    if (c->job->weights == PT_WEIGHTS_LIST && (int64_t)c->job->weight_list.count != scene->topology->count)
        return pt_fail(err, PT_EDATA,
                       "\"weights\" has %zu numbers, but %s has %" PRId64 " atoms; give one for each, "
                       "selected or not",
                       c->job->weight_list.count, scene->path, scene->topology->count);
    c->weights = weigh(c, c->record, c->measured, "\"select\"", 1, err);
    if (c->job->fit == PT_JOB_FIT_SELECTION && !err->status)
        c->fit_weights = weigh(c, c->fitted.values, (int64_t)c->fitted.count, "\"fit\"", 3, err);
    return err->status;
}

/* ---- The whole ---- */

static void warn_of_doubts(const pt_frames *frames, bool times_matter) {
    for (size_t i = 0; i < frames->part_count; i++) {
        const pt_trajectory *trajectory = &frames->parts[i].trajectory;
        if (trajectory->contents.doubt[0] && (times_matter || !trajectory->contents.doubts_times))
            pt_warn("%s: %s", trajectory->path, trajectory->contents.doubt);
    }
}

static pt_status check_files(const pt_comparison *c, const pt_frames *frames, pt_error *err) {
    warn_of_doubts(frames, frames == &c->rows && c->job->timestep_ps == 0);
    bool *any_order = pt_comparison_moved_atoms(c, err);
    if (any_order && !pt_frames_check_names(frames, c->record, c->atoms, any_order, err) &&
        !pt_frames_check_scale(frames, err) && !pt_frames_check_count(frames, err) && c->job->match == PT_MATCH_ORDER)
        pt_frames_check_ligands(frames, c->scene, c->record, c->atoms, any_order, err);
    free(any_order);
    return err->status;
}

static pt_status choose_record(pt_comparison *c, pt_error *err) {
    PT_TRY(select_atoms(c, err));
    PT_TRY(lay_out_record(c, err));
    PT_TRY(choose_weights(c, err));
    PT_TRY(c->job->auto_symmetry ? pt_comparison_find_symmetry(c, err) : pt_comparison_permute(c, err));
    pt_system *system;
    for (size_t i = 0; c->job->match == PT_MATCH_ORDER && (system = pt_comparison_follower(c, i)); i++)
        PT_TRY(pt_comparison_pair_in_order(c, system, err));
    PT_TRY(check_files(c, &c->rows, err));
    return check_files(c, &c->reference, err);
}

pt_status pt_comparison_open(pt_comparison *comparison, const pt_job_rmsd *job, const pt_team *team, pt_error *err) {
    pt_comparison *c = comparison;
    *c = (pt_comparison){.job = job};
    PT_TRY(pt_frames_open(&c->rows, job, &job->frames, NULL, team, err));
    c->scene = &c->rows.systems[0].scene;
    if (job->reference.trajectories.count > 0)
        PT_TRY(pt_frames_open(&c->reference, job, &job->reference, c->scene->topology, team, err));
    choose_record(c, err);
    return team ? pt_agree(team, err) : err->status;
}

void pt_comparison_free(pt_comparison *comparison) {
    pt_frames_free(&comparison->rows);
    pt_frames_free(&comparison->reference);
    free(comparison->record);
    free(comparison->selected.values);
    free(comparison->unpaired.values);
    free(comparison->fitted.values);
    free(comparison->places);
    free(comparison->weights);
    free(comparison->fit_weights);
    free(comparison->permutations);
    pt_symmetry_free(comparison->symmetry);
    *comparison = (pt_comparison){0};
}

pt_rmsd_spec pt_comparison_spec(const pt_comparison *comparison) {
    const pt_job_rmsd *job = comparison->job;
    const bool is_searched = comparison->symmetry && comparison->symmetry->group_count && !comparison->permutations;
    return (pt_rmsd_spec){.atoms = comparison->atoms,
                          .weights = comparison->weights,
                          .fit_weights =
                              job->fit == PT_JOB_FIT_MEASURED ? comparison->weights : comparison->fit_weights,
                          .permutations = comparison->permutations,
                          .permutation_count = comparison->permutation_count,
                          .refit = job->refit,
                          .symmetry = is_searched ? *comparison->symmetry : (pt_symmetry){0},
                          .precision = PT_FLOAT64};
}

pt_items pt_comparison_items(const pt_comparison *comparison, const pt_frames *frames) {
    return (pt_items){.name = frames == &comparison->rows ? "frames" : "reference",
                      .count = frames->count,
                      .record_bytes = comparison->atoms * sizeof(pt_point)};
}

pt_status pt_comparison_prepare(const pt_comparison *comparison, pt_frames *frames, int threads, pt_error *err) {
    const pt_record_recipe recipe = {.atoms = comparison->record,
                                     .count = comparison->atoms,
                                     .anchor = comparison->anchor,
                                     .imaging = comparison->job->whole ? PT_WHOLE_AND_GATHERED : PT_AS_STORED,
                                     .fit_weights = comparison->fit_weights};
    return pt_frames_prepare(frames, recipe, threads, err);
}
