/* The rmsd task: trajectories as a problem, and what the result repeats of them. */
#include "batch/console/console.h"
#include "batch/readers/molecules/comparison.h"
#include "batch/readers/molecules/frame_choice.h"
#include "batch/run/task.h"
#include "core/base/memory.h"
#include "core/measures/rmsd.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const pt_job *job;
    const pt_team *team;
    pt_comparison comparison;
    pt_items frames, reference;
} rmsd_inputs;

static pt_status create_problem(pt_running *run, rmsd_inputs *self, pt_error *err) {
    const pt_comparison *c = &self->comparison;
    self->frames = pt_comparison_items(c, &c->rows);
    self->reference = pt_comparison_items(c, &c->reference);
    if (c->job->gradients && self->reference.count != 1)
        return pt_fail(err, PT_EJOB,
                       "%s: \"gradients\" needs one reference frame, not %" PRId64 "; choose one with the "
                       "reference's \"frames\"",
                       run->job.path, self->reference.count);
    const bool symmetric = self->reference.count == 0;
    pt_rmsd_spec spec = pt_comparison_spec(c);
    spec.precision = run->job.precision;
    spec.tolerance = run->job.kernel.tolerance; /* the two tasks share this key */
    spec.best_permutation = !symmetric && c->permutation_count > 0;
    spec.gradients = c->job->gradients;
    run->matrices[run->matrix_count++] =
        (pt_matrix){.name = "rmsd",
                    .rows = pt_items_view(&self->frames),
                    .columns = pt_items_view(symmetric ? &self->frames : &self->reference),
                    .symmetric = symmetric,
                    .has_best_permutation = spec.best_permutation,
                    .gradient_atoms = spec.gradients ? c->atoms : 0};
    return pt_rmsd_problem_new(&run->session, &self->frames, symmetric ? NULL : &self->reference, &spec, &run->problem,
                               err);
}

static pt_status rmsd_open(pt_running *run, pt_error *err) {
    rmsd_inputs *self = run->inputs = pt_alloc(1, sizeof *self, err);
    if (pt_agree(run->team, err) || !self) return err->status;
    self->job = &run->job;
    self->team = run->team;
    PT_TRY(pt_comparison_open(&self->comparison, &run->job.rmsd, run->team, err));
    create_problem(run, self, err);
    return pt_agree(run->team, err);
}

/* ---- Loading ---- */

/* Warns once, of the first system that it is true of. */
static void warn_of_missing_bonds(rmsd_inputs *self, const pt_frames *frames) {
    for (const pt_system *system = frames->systems; system < frames->systems + frames->system_count; system++) {
        const bool borrowed = system->scene.topology != &system->own_topology;
        if (!self->job->rmsd.whole || !system->unwrapping.in_file_order || borrowed) continue;
        pt_warn("%s has no bonds, or too few, so \"whole\" follows the atoms in file order", system->scene.path);
        return;
    }
}

static pt_status load_frames(rmsd_inputs *self, pt_frames *frames, pt_items *items, pt_space *space, pt_error *err) {
    pt_comparison_prepare(&self->comparison, frames, space->threads, err);
    if (pt_agree(self->team, err)) return err->status;
    warn_of_missing_bonds(self, frames);
    if (!pt_items_load(items, self->team, space, (pt_decoder){frames, pt_frames_decode}, err))
        pt_frames_warn(frames, self->team);
    pt_frames_finish(frames);
    return err->status;
}

/* Each row's trajectory and frame, and its time if any row has one. */
static void give_origins(const pt_frames *frames, double timestep_ps, const char *origins_path, const char *times_path,
                         pt_datasets *given, pt_error *err) {
    int64_t(*origins)[2] = pt_alloc(frames->count, sizeof *origins, err);
    double *times = pt_alloc(frames->count, sizeof *times, err);
    bool timed = false;
    for (int64_t row = 0, index; origins && times && row < frames->count; row++) {
        const pt_frames_part *part = pt_frames_locate(frames, row, &index);
        const pt_frame_place place = pt_contents_place(&part->trajectory.contents, index);
        origins[row][0] = part - frames->parts, origins[row][1] = place.number;
        times[row] = pt_frame_time_ps(&part->trajectory, index, timestep_ps);
        timed |= !isnan(times[row]);
    }
    if (!err->status) pt_datasets_put(given, origins_path, pt_matrix_of(PT_INT64, frames->count, 2, origins), err);
    if (timed && times_path) pt_datasets_put(given, times_path, pt_vector_of(PT_FLOAT64, frames->count, times), err);
    free(origins);
    free(times);
}

/* The columns of atoms that are only fitted are left out, unless a permutation moves them. */
static void give_permutations(const pt_comparison *c, pt_datasets *given, pt_error *err) {
    int64_t width = c->measured;
    for (int64_t p = 0; p < c->permutation_count; p++)
        for (int64_t i = c->measured; i < c->atoms; i++)
            if (c->permutations[p * c->atoms + i] != i) width = c->atoms;
    int32_t *table = pt_alloc(c->permutation_count * width, sizeof *table, err);
    if (!table) return;
    for (int64_t p = 0; p < c->permutation_count; p++)
        for (int64_t i = 0; i < width; i++) table[p * width + i] = c->permutations[p * c->atoms + i];
    pt_array array = pt_matrix_of(PT_INT32, c->permutation_count, width, table);
    pt_datasets_adopt(given, "/permutations", &array, err);
}

static void give_fit(const pt_comparison *c, pt_datasets *given, pt_error *err) {
    const int64_t count = (int64_t)c->fitted.count;
    double *weights = pt_alloc(count, sizeof *weights, err);
    if (!weights) return;
    for (int64_t i = 0; i < count; i++) weights[i] = c->fit_weights[c->places[c->fitted.values[i]]];
    pt_datasets_put(given, "/fit_atoms", pt_vector_of(PT_INT64, count, c->fitted.values), err);
    pt_array array = pt_vector_of(PT_FLOAT64, count, weights);
    pt_datasets_adopt(given, "/fit_weights", &array, err);
}

static void give_groups(const pt_comparison *c, pt_datasets *given, pt_error *err) {
    const pt_symmetry *symmetry = c->symmetry;
    int32_t *numbers = pt_alloc(c->atoms, sizeof *numbers, err);
    if (!numbers) return;
    for (int64_t i = 0; i < c->atoms; i++) numbers[i] = -1;
    for (int32_t number = 0; number < symmetry->group_count; number++) {
        const pt_symmetry_group group = symmetry->groups[number];
        for (int32_t i = 0; i < group.atoms; i++) numbers[symmetry->table[group.start + i]] = number;
    }
    pt_array array = pt_vector_of(PT_INT32, c->measured, numbers);
    pt_datasets_adopt(given, "/symmetry_group", &array, err);
}

static void give_datasets(const pt_comparison *c, pt_datasets *given, pt_error *err) {
    give_origins(&c->rows, c->job->timestep_ps, "/frames", "/time", given, err);
    if (c->reference.count) give_origins(&c->reference, 0, "/reference_frames", NULL, given, err);
    pt_datasets_put(given, "/atoms", pt_vector_of(PT_INT64, c->measured, c->record), err);
    pt_datasets_put(given, "/weights", pt_vector_of(PT_FLOAT64, c->measured, c->weights), err);
    if (c->unpaired.count)
        pt_datasets_put(given, "/unpaired_atoms",
                        pt_vector_of(PT_INT64, (int64_t)c->unpaired.count, c->unpaired.values), err);
    if (c->fit_weights) give_fit(c, given, err);
    if (c->permutation_count) give_permutations(c, given, err);
    if (c->symmetry) give_groups(c, given, err);
    if (c->job->gradients) pt_datasets_put(given, "/gradient_atoms", pt_vector_of(PT_INT64, c->atoms, c->record), err);
    pt_datasets_put_text(given, "/rmsd@units", "angstrom", err);
    if (pt_datasets_find(given, "/time")) pt_datasets_put_text(given, "/time@units", "ps", err);
}

/* The fingerprint leaves this out, so that a partial result without it still resumes. */
static void record_partners(const pt_comparison *c, pt_datasets *datasets, pt_error *err) {
    const pt_frames *reference = &c->reference;
    const int64_t lists = reference->system_count > 1 ? (int64_t)reference->part_count : 1;
    int64_t *partners = pt_alloc(lists * c->measured, sizeof *partners, err);
    if (!partners) return;
    for (int64_t part = 0; part < lists; part++)
        for (int64_t i = 0; i < c->measured; i++)
            partners[part * c->measured + i] = pt_system_partner(reference->parts[part].system, c->record[i]);
    pt_array array = lists > 1 ? pt_matrix_of(PT_INT64, lists, c->measured, partners)
                               : pt_vector_of(PT_INT64, c->measured, partners);
    pt_datasets_adopt(datasets, "/reference_atoms", &array, err);
}

static pt_status rmsd_load(pt_running *run, pt_space *space, pt_datasets *given, pt_error *err) {
    rmsd_inputs *self = run->inputs;
    pt_comparison *c = &self->comparison;
    /* The reference is small and is read for every tile, so it has the first claim on memory. */
    if (self->reference.count) PT_TRY(load_frames(self, &c->reference, &self->reference, space, err));
    PT_TRY(load_frames(self, &c->rows, &self->frames, space, err));
    give_datasets(c, given, err);
    if (self->reference.count) record_partners(c, &run->datasets, err);
    return pt_agree(self->team, err);
}

static pt_status rmsd_prepare(pt_running *run, pt_error *err) {
    PT_TRY(pt_problem_prepare_entries(run->problem, err));
    pt_rmsd_method chosen = pt_rmsd_problem_method(run->problem);
    if (!chosen.method) return PT_OK;
    pt_datasets_put_text(&run->datasets, "/method", chosen.method, err);
    pt_datasets_put(&run->datasets, "/error", (pt_array){PT_FLOAT64, .data = &chosen.error}, err);
    return pt_agree(run->team, err);
}

static void rmsd_close(void *inputs) {
    rmsd_inputs *self = inputs;
    if (!self) return;
    pt_items_free(&self->frames);
    pt_items_free(&self->reference);
    pt_comparison_free(&self->comparison);
    free(self);
}

const pt_task pt_rmsd_task = {.open = rmsd_open, .load = rmsd_load, .prepare = rmsd_prepare, .close = rmsd_close};
