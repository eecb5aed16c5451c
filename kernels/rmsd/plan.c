/* Dealing a specification's atoms to slots, and what the tuned measures share. */
#include "kernels/rmsd/plan.h"

#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A plan's arrays while they are filled in on the host. */
typedef struct {
    const pt_rmsd_spec *spec;
    bool *moves;      /* [atoms] */
    int32_t *slot_of; /* [atoms], in the section at hand */
    double *scale;
    int32_t *atom;
} draft;

static void find_moving_atoms(const pt_rmsd_spec *spec, bool *moves) {
    if (pt_rmsd_is_searched(spec)) memcpy(moves, spec->symmetry.moves, spec->atoms * sizeof *moves);
    for (int64_t p = 0; p < spec->permutation_count; p++)
        for (int64_t i = 0; i < spec->atoms; i++) moves[i] |= spec->permutations[p * spec->atoms + i] != i;
}

static pt_section size_section(const draft *d, const double *weights, int32_t start) {
    int64_t still = 0, moved = 0;
    for (int64_t i = 0; i < d->spec->atoms; i++) *(d->moves[i] ? &moved : &still) += weights[i] > 0;
    pt_section section = {.start = start, .moved = start + pt_round_up(still, PT_SLOT_GROUP)};
    section.end = section.moved + pt_round_up(moved, PT_SLOT_GROUP);
    return section;
}

static int64_t count_partners(const pt_rmsd_spec *spec, const pt_section *section) {
    return spec->permutation_count * (section->end - section->moved);
}

static void fill_section(const draft *d, const double *weights, const pt_section *section, int32_t *partners) {
    const pt_rmsd_spec *spec = d->spec;
    double total = 0;
    for (int64_t i = 0; i < spec->atoms; i++) total += weights[i];
    int32_t next_still = section->start, next_moved = section->moved;
    for (int32_t i = 0; i < spec->atoms; i++) {
        if (!(weights[i] > 0)) continue;
        const int32_t slot = d->slot_of[i] = d->moves[i] ? next_moved++ : next_still++;
        d->atom[slot] = i;
        d->scale[slot] = sqrt(weights[i] / total);
    }
    for (int64_t p = 0; p < spec->permutation_count; p++)
        for (int32_t slot = section->moved; slot < section->end; slot++)
            *partners++ = slot < next_moved ? d->slot_of[spec->permutations[p * spec->atoms + d->atom[slot]]] : slot;
}

static bool fits_on_own_slots(const pt_rmsd_spec *spec) {
    return spec->fit_weights && memcmp(spec->fit_weights, spec->weights, spec->atoms * sizeof(double)) != 0;
}

bool pt_rmsd_fits_apart(const pt_rmsd_spec *spec) {
    bool fit_moves = false;
    for (int64_t k = 0; spec->fit_weights && !spec->refit && k < spec->permutation_count * spec->atoms; k++)
        fit_moves |= spec->permutations[k] != k % spec->atoms && spec->fit_weights[k % spec->atoms] > 0;
    for (int64_t k = 0; spec->fit_weights && !spec->refit && k < spec->symmetry.table_length; k++)
        fit_moves |= spec->fit_weights[spec->symmetry.table[k]] > 0;
    return fit_moves || fits_on_own_slots(spec);
}

/* All but the arrays. */
static pt_rmsd_plan outline(const draft *d) {
    const pt_rmsd_spec *spec = d->spec;
    const bool own_slots = fits_on_own_slots(spec);
    pt_rmsd_plan plan = {.atoms = spec->atoms, .permutation_count = pt_max(spec->permutation_count, 1)};
    plan.measured = size_section(d, spec->weights, 0);
    plan.fitted = own_slots ? size_section(d, spec->fit_weights, plan.measured.end) : plan.measured;
    plan.slots = plan.fitted.end;
    plan.refit = spec->refit && plan.fitted.moved < plan.fitted.end;
    plan.fit = !spec->fit_weights ? PT_FIT_NONE : pt_rmsd_fits_apart(spec) ? PT_FIT_APART : PT_FIT_MEASURED;
    plan.rounding = (16 + 2 * sqrt(plan.slots)) * DBL_EPSILON;
    return plan;
}

/* The arrays lie one after another: scales, atoms, the measured section's partners and the fitted section's. */
static pt_status place_arrays(pt_device *device, draft *d, pt_rmsd_plan *plan, pt_error *err) {
    const pt_rmsd_spec *spec = d->spec;
    const bool own_slots = plan->fitted.start != plan->measured.start;
    const int64_t fitted_at = own_slots ? count_partners(spec, &plan->measured) : 0;
    const int64_t indices = plan->slots + fitted_at + count_partners(spec, &plan->fitted);
    const size_t bytes = plan->slots * sizeof(double) + indices * sizeof(int32_t);
    if (!(d->scale = pt_alloc(1, bytes, err))) return PT_ENOMEM;
    d->atom = (int32_t *)(d->scale + plan->slots);
    int32_t *partners = d->atom + plan->slots;
    fill_section(d, spec->weights, &plan->measured, partners);
    if (own_slots) fill_section(d, spec->fit_weights, &plan->fitted, partners + fitted_at);

    if (!(plan->memory = device->backend->allocate(device, bytes, err))) return PT_ENOMEM;
    plan->scale = plan->memory;
    plan->atom = (const int32_t *)(plan->scale + plan->slots);
    plan->measured.partners = plan->atom + plan->slots;
    plan->fitted.partners = plan->measured.partners + fitted_at;
    device->backend->copy(device, plan->memory, d->scale, bytes);
    return device->backend->wait(device, err);
}

pt_status pt_rmsd_plan_create(pt_device *device, const pt_rmsd_spec *spec, pt_rmsd_plan *plan, pt_error *err) {
    *plan = (pt_rmsd_plan){0};
    draft d = {.spec = spec,
               .moves = pt_alloc(spec->atoms, sizeof(bool), err),
               .slot_of = pt_alloc(spec->atoms, sizeof(int32_t), err)};
    if (d.moves && d.slot_of) {
        find_moving_atoms(spec, d.moves);
        *plan = outline(&d);
        if (place_arrays(device, &d, plan, err)) pt_rmsd_plan_release(plan, device);
    }
    free(d.moves);
    free(d.slot_of);
    free(d.scale);
    return err->status;
}

void pt_rmsd_plan_release(pt_rmsd_plan *plan, pt_device *device) {
    device->backend->release(device, plan->memory);
    *plan = (pt_rmsd_plan){0};
}

size_t pt_rmsd_slab_bytes(const pt_measure *base, int64_t count) {
    const pt_rmsd_measure *self = (const pt_rmsd_measure *)base;
    return pt_ceil_div(count, self->panel_frames) * pt_panel_doubles(&self->plan, self->panel_frames) * sizeof(double);
}

static size_t no_scratch(const pt_measure *base, int64_t rows, int64_t columns) {
    (void)base, (void)rows, (void)columns;
    return 0;
}

void pt_rmsd_measure_destroy(pt_measure *base) {
    pt_rmsd_plan_release(&((pt_rmsd_measure *)base)->plan, base->device);
    free(base);
}

pt_status pt_rmsd_measure_start(pt_device *device, const pt_rmsd_spec *spec, int panel_frames, pt_rmsd_measure *measure,
                                pt_error *err) {
    measure->base = pt_rmsd_measure_sizes(device, spec);
    measure->base.slab_bytes = pt_rmsd_slab_bytes;
    measure->base.scratch_bytes = no_scratch;
    measure->base.destroy = pt_rmsd_measure_destroy;
    measure->panel_frames = panel_frames;
    measure->is_fast = spec->sample;
    measure->from_below = spec->demand.from_below;
    return pt_rmsd_plan_create(device, spec, &measure->plan, err);
}

pt_status pt_rmsd_measure_create(pt_device *device, const pt_rmsd_spec *spec, int panel_frames, pt_measure **out,
                                 pt_error *err) {
    pt_rmsd_measure *self = pt_alloc(1, sizeof *self, err);
    if (!self) return PT_ENOMEM;
    if (pt_rmsd_measure_start(device, spec, panel_frames, self, err))
        pt_rmsd_measure_destroy(&self->base);
    else
        *out = &self->base;
    return err->status;
}
