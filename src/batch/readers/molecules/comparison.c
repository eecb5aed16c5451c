/* What an rmsd job compares: its frames, the atoms of a record, and their weights. */
#include "batch/readers/molecules/comparison.h"

#include "batch/console/console.h"
#include "batch/readers/molecules/formats/known.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Frames and topologies ---- */

/* The topology is the one that is named, or else the first trajectory's own, or else `fallback`, which may be NULL. */
static pt_status find_topology(pt_side *side, const char *named, const pt_topology *fallback, pt_error *err) {
    const pt_trajectory *first = &side->frames.parts[0].trajectory;
    const char *path = named ? named : first->format->read_topology ? first->path : NULL;
    const pt_topology *topology = &side->own_topology;
    side->own_topology.count = side->frames.atoms;
    if (path && pt_topology_read(path, &side->own_topology, err)) return err->status;
    /* An XYZ file's bare elements say less than the rows' topology does. */
    if (!named && fallback && !topology->has_residues && fallback->count == side->frames.atoms) topology = fallback;
    side->scene.topology = topology;
    side->scene.path = topology->path ? topology->path : first->path;
    if (topology->count == side->frames.atoms) return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "%s has %" PRId64 " atoms, but the topology %s has %" PRId64 "; give the topology of "
                   "exactly the atoms that were saved",
                   first->path, side->frames.atoms, path, topology->count);
}

static pt_status open_side(pt_side *side, const pt_job_frames *wanted, const pt_topology *fallback, const pt_team *team,
                           pt_error *err) {
    if (pt_frames_open(&side->frames, wanted, team, err)) return err->status;
    if (!find_topology(side, wanted->topology, fallback, err))
        pt_frames_read_first(&side->frames, &side->scene.frame, err);
    return team ? pt_agree(team, err) : err->status;
}

/* ---- The rows' atoms ---- */

static void place_atoms(pt_comparison *c, const pt_integers *atoms) {
    for (size_t i = 0; i < atoms->count; i++) {
        const int64_t atom = atoms->values[i];
        if (c->places[atom] >= 0) continue;
        c->places[atom] = (int32_t)c->atoms;
        c->rows.atoms[c->atoms++] = atom;
    }
}

static pt_status choose_atoms(pt_comparison *c, pt_error *err) {
    const pt_scene *scene = &c->rows.scene;
    pt_integers measured;
    if (!pt_select(&c->job->frames.select, "\"select\"", scene, &measured, err) && c->job->fit == PT_JOB_FIT_SELECTION)
        pt_select(&c->job->frames.fit, "\"fit\"", scene, &c->fitted, err);
    c->places = pt_alloc(scene->topology->count, sizeof *c->places, err);
    c->rows.atoms = pt_alloc(measured.count + c->fitted.count, sizeof *c->rows.atoms, err);
    if (!err->status) {
        memset(c->places, -1, scene->topology->count * sizeof *c->places);
        place_atoms(c, &measured);
        c->measured = c->atoms;
        place_atoms(c, &c->fitted);
        c->rows.anchor = c->fitted.count ? c->fitted.values[0] : c->rows.atoms[0];
    }
    free(measured.values);
    return err->status;
}

/* ---- Weights ---- */

static double weight_of(const pt_comparison *c, int64_t atom, pt_error *err) {
    if (c->job->weights != PT_WEIGHTS_MASS)
        return c->job->weights == PT_WEIGHTS_LIST ? c->job->weight_list.values[atom] : 1;
    const pt_atom *labels = &c->rows.scene.topology->atoms[atom];
    if (isnan(labels->mass))
        pt_error_set(err, PT_EDATA,
                     "%s: the mass of atom %" PRId64
                     " (%s%s%s) cannot be known from its name; use a topology with masses "
                     "or elements, or give \"weights\" as a list",
                     c->rows.scene.path, atom, labels->name, labels->residue[0] ? " in " : "", labels->residue);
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
    const pt_scene *scene = &c->rows.scene;
    if (c->job->weights == PT_WEIGHTS_MASS && !scene->topology->atoms)
        return pt_fail(err, PT_EDATA, "\"weights\" is \"mass\", but %s does not name its atoms; add a \"topology\"",
                       scene->path);
    if (c->job->weights == PT_WEIGHTS_LIST && (int64_t)c->job->weight_list.count != scene->topology->count)
        return pt_fail(err, PT_EDATA,
                       "\"weights\" has %zu numbers, but %s has %" PRId64 " atoms; give one for each, "
                       "selected or not",
                       c->job->weight_list.count, scene->path, scene->topology->count);
    c->weights = weigh(c, c->rows.atoms, c->measured, "\"select\"", 1, err);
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

static pt_status check_files(const pt_comparison *c, const pt_side *side, pt_error *err) {
    warn_of_doubts(&side->frames, side == &c->rows && c->job->timestep_ps == 0);
    bool *any_order = pt_comparison_moved_atoms(c, err);
    if (any_order && !pt_frames_check_names(&side->frames, side->scene.topology, side->atoms, c->atoms, any_order, err))
        pt_frames_check_scale(&side->frames, side->scene.topology, err);
    free(any_order);
    return err->status;
}

pt_status pt_comparison_open(pt_comparison *comparison, const pt_job_rmsd *job, const pt_team *team, pt_error *err) {
    pt_comparison *c = comparison;
    *c = (pt_comparison){.job = job};
    const bool has_reference = job->reference.trajectories.count > 0;
    if (open_side(&c->rows, &job->frames, NULL, team, err) ||
        (has_reference && open_side(&c->reference, &job->reference, c->rows.scene.topology, team, err)))
        return err->status;
    if (!choose_atoms(c, err) && !choose_weights(c, err) && !pt_comparison_permute(c, err))
        check_files(c, &c->rows, err);
    if (!err->status && has_reference && !pt_comparison_pair_reference(c, err)) check_files(c, &c->reference, err);
    return team ? pt_agree(team, err) : err->status;
}

static void free_side(pt_side *side) {
    pt_frames_free(&side->frames);
    pt_topology_free(&side->own_topology);
    free((void *)side->scene.frame.positions);
    free(side->atoms);
}

void pt_comparison_free(pt_comparison *comparison) {
    free_side(&comparison->rows);
    free_side(&comparison->reference);
    free(comparison->fitted.values);
    free(comparison->places);
    free(comparison->weights);
    free(comparison->fit_weights);
    free(comparison->permutations);
    *comparison = (pt_comparison){0};
}

pt_rmsd_spec pt_comparison_spec(const pt_comparison *comparison) {
    const pt_job_rmsd *job = comparison->job;
    return (pt_rmsd_spec){.atoms = comparison->atoms,
                          .weights = comparison->weights,
                          .fit_weights =
                              job->fit == PT_JOB_FIT_MEASURED ? comparison->weights : comparison->fit_weights,
                          .permutations = comparison->permutations,
                          .permutation_count = comparison->permutation_count,
                          .refit = job->refit,
                          .precision = PT_FLOAT64};
}

pt_items pt_comparison_items(const pt_comparison *comparison, const pt_side *side) {
    return (pt_items){.name = side == &comparison->rows ? "frames" : "reference",
                      .count = side->frames.count,
                      .record_bytes = comparison->atoms * sizeof(pt_point)};
}

pt_status pt_comparison_prepare(const pt_comparison *comparison, pt_side *side, int threads, pt_error *err) {
    const pt_record_recipe recipe = {.atoms = side->atoms,
                                     .count = comparison->atoms,
                                     .anchor = side->anchor,
                                     .imaging = comparison->job->whole ? PT_WHOLE_AND_GATHERED : PT_AS_STORED,
                                     .fit_weights = comparison->fit_weights};
    return pt_frames_prepare(&side->frames, side->scene.topology, recipe, threads, err);
}
