/* Planning the fast RMSD measure: its margins, its demand and its slabs. */
#include "kernels/rmsd/fast.h"

#include "core/base/memory.h"
#include "kernels/rmsd/reference_frame.h"

#include <math.h>
#include <stdlib.h>

bool pt_rmsd_can_be_fast(const pt_rmsd_spec *spec) {
    enum { MOST_ATOMS = 100000 };                /* the sums' error then reaches a hundredth */
    if (pt_rmsd_is_searched(spec)) return false; /* a local minimum is no metric */
    return !pt_rmsd_fits_apart(spec) && !spec->best_permutation && !spec->gradients && spec->atoms <= MOST_ATOMS;
}

pt_fast_layout pt_fast_layout_of(const pt_measure *measure, int64_t count) {
    const pt_fast_measure *self = (const pt_fast_measure *)measure;
    const int64_t frames = pt_round_up(count, self->format.panel_frames);
    pt_fast_layout layout = {.deviations = pt_round_up((int64_t)pt_rmsd_slab_bytes(measure, count), 256)};
    layout.terms = layout.deviations + frames * self->plan.slots * 3 * self->format.value_bytes;
    layout.end = layout.terms + frames * sizeof(pt_frame_terms);
    return layout;
}

static size_t slab_bytes(const pt_measure *measure, int64_t count) { return pt_fast_layout_of(measure, count).end; }

static void destroy(pt_measure *measure) {
    pt_buffer_release(&((pt_fast_measure *)measure)->reference, measure->device);
    pt_rmsd_measure_destroy(measure);
}

static void set_demand(pt_fast_plan *plan, const pt_demand *demand) {
    plan->absolute = (float)fmin(demand->absolute * (1 - 0x1p-20), 1e30);
    plan->relative = (float)(demand->relative * (1 - 0x1p-20));
    plan->band_low = nextafterf((float)demand->cutoff, 0);
    plan->band_high = demand->cutoff > 0 ? nextafterf((float)demand->cutoff, INFINITY) : INFINITY;
    plan->from_below = demand->from_below;
    plan->is_stored = demand->is_stored;
}

/* An error of ε Σ |δa_k δb_l| in each of the nine products changes RMSD² by at most 2√3 ε |δa| |δb| ≤ √3 ε g. */
static void set_margins(pt_fast_plan *plan, double sum_error, const double *reference, int32_t slots) {
    for (const double *r = reference; r < reference + 3 * slots; r += 3) {
        for (int k = 0; k < 3; k++) {
            const int l = (k + 1) % 3, m = (k + 2) % 3;
            plan->inertia[k] += r[l] * r[l] + r[m] * r[m];
            plan->products[k] += r[l] * r[m];
        }
    }
    plan->margin = (float)(1.75 * sum_error + 4.0 / 3 * 4 * PT_SOLVER_ERROR);
    for (int k = 0; k < 3; k++) plan->axis_margins[k] = (float)(12 * 8 * PT_SOLVER_ERROR * plan->inertia[k]);
}

static pt_status make_plan(pt_fast_measure *self, const pt_rmsd_spec *spec, pt_error *err) {
    pt_device *device = self->accurate.base.device;
    const pt_section *section = &self->accurate.plan.measured;
    pt_fast_plan *plan = &self->plan;
    plan->still_slots = (int32_t)pt_round_up(section->moved, self->format.slot_group);
    plan->slots = plan->still_slots + (int32_t)pt_round_up(section->end - section->moved, self->format.slot_group);
    set_demand(plan, &spec->demand);

    double *reference = pt_reference_frame_create(spec, err);
    if (reference && !pt_buffer_reserve(&self->reference, device, section->end * sizeof(double[3]), err)) {
        set_margins(plan, self->format.sum_error(plan->slots), reference, section->end);
        plan->reference = self->reference.memory;
        device->backend->copy(device, self->reference.memory, reference, self->reference.bytes);
    }
    free(reference);
    return err->status;
}

pt_status pt_fast_measure_create(pt_device *device, const pt_rmsd_spec *spec, int panel_frames,
                                 const pt_fast_format *format, pt_measure **out, pt_error *err) {
    pt_fast_measure *self = pt_alloc(1, sizeof *self, err);
    if (!self) return PT_ENOMEM;
    self->format = *format;
    if (pt_rmsd_measure_start(device, spec, panel_frames, &self->accurate, err) || make_plan(self, spec, err)) {
        destroy(&self->accurate.base);
        return err->status;
    }
    *out = &self->accurate.base;
    (*out)->slab_bytes = slab_bytes;
    (*out)->destroy = destroy;
    return PT_OK;
}
