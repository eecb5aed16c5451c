/* Writing groups of equivalent atoms as terms, and putting them on a device. */
#include "kernels/rmsd/groups/measure.h"

#include "core/base/memory.h"

#include <stdlib.h>

typedef struct {
    const pt_rmsd_spec *spec;
    const double *weights; /* of the section at hand */
    int32_t *slots;        /* [atoms]: each moved atom's in that section, as the plan deals them */
    int32_t *partners;     /* [atoms]: under the permutation at hand, until its cycle is written */
    pt_term *terms;
    int64_t count;
} draft;

/* Whether an earlier row moves the section's atoms alike. The two would always tie. */
static bool is_repeat(const draft *d, pt_symmetry_group group, const int32_t *row) {
    const int32_t *atoms = d->spec->symmetry.table + group.start;
    for (const int32_t *earlier = atoms; earlier < row; earlier += group.atoms) {
        int32_t i = 0;
        while (i < group.atoms && (earlier[i] == row[i] || d->weights[atoms[i]] == 0)) i++;
        if (i == group.atoms) return true;
    }
    return false;
}

static void write_cycle(draft *d, int32_t head) {
    for (int32_t atom = d->partners[head], partner; atom != head; atom = partner) {
        partner = d->partners[atom];
        d->terms[d->count++] = (pt_term){d->slots[atom], d->slots[head], d->slots[partner], PT_ENDS_NOTHING};
        d->partners[atom] = atom;
    }
}

static void write_group(draft *d, pt_symmetry_group group) {
    const int32_t *atoms = d->spec->symmetry.table + group.start;
    const int64_t before = d->count;
    bool is_partly_outside = false;
    for (int32_t i = 0; i < group.atoms; i++) is_partly_outside |= d->weights[atoms[i]] == 0;
    for (int64_t k = 1; k < group.order; k++) {
        const int32_t *row = atoms + k * group.atoms;
        if (is_partly_outside && is_repeat(d, group, row)) continue;
        for (int32_t i = 0; i < group.atoms; i++) d->partners[atoms[i]] = row[i];
        for (int32_t i = 0; i < group.atoms; i++)
            if (d->weights[atoms[i]] > 0) write_cycle(d, atoms[i]);
        d->terms[d->count - 1].ends = PT_ENDS_PERMUTATION;
    }
    if (d->count > before) d->terms[d->count - 1].ends = group.order == 2 ? PT_ENDS_SWAP : PT_ENDS_GROUP;
}

static void write_section(draft *d, const double *weights) {
    const pt_symmetry *symmetry = &d->spec->symmetry;
    d->weights = weights;
    for (int32_t i = 0, slot = 0; i < d->spec->atoms; i++)
        if (symmetry->moves[i] && weights[i] > 0) d->slots[i] = slot++;
    for (int64_t g = 0; g < symmetry->group_count; g++) write_group(d, symmetry->groups[g]);
}

static pt_status upload_terms(pt_group_measure *self, draft *d, pt_error *err) {
    pt_device *device = self->accurate.base.device;
    write_section(d, d->spec->weights);
    const int64_t measured = d->count;
    if (d->spec->fit_weights) write_section(d, d->spec->fit_weights);
    PT_TRY(pt_buffer_reserve(&self->terms, device, d->count * sizeof(pt_term), err));
    device->backend->copy(device, self->terms.memory, d->terms, d->count * sizeof(pt_term));
    self->plan.measured = (pt_terms){self->terms.memory, measured};
    self->plan.fitted = (pt_terms){self->plan.measured.terms + measured, d->count - measured};
    return device->backend->wait(device, err);
}

static pt_status upload_spec(pt_group_measure *self, const pt_rmsd_spec *spec, pt_error *err) {
    pt_device *device = self->accurate.base.device;
    PT_TRY(pt_buffer_reserve(&self->arrays, device, pt_rmsd_spec_bytes(spec), err));
    self->plan.spec = pt_rmsd_spec_copy_to(spec, device, self->arrays.memory);
    return device->backend->wait(device, err);
}

size_t pt_group_slab_bytes(const pt_measure *measure, int64_t count) {
    return pt_rmsd_slab_bytes(measure, count) + count * measure->record_bytes;
}

static void destroy(pt_measure *measure) {
    pt_buffer_release(&((pt_group_measure *)measure)->arrays, measure->device);
    pt_buffer_release(&((pt_group_measure *)measure)->terms, measure->device);
    pt_rmsd_measure_destroy(measure);
}

pt_status pt_group_measure_create(pt_device *device, const pt_rmsd_spec *spec, int panel_frames, pt_measure **out,
                                  pt_error *err) {
    pt_group_measure *self = pt_alloc(1, sizeof *self, err);
    if (!self) return PT_ENOMEM;
    pt_measure *base = &self->accurate.base;
    pt_rmsd_measure_start(device, spec, panel_frames, &self->accurate, err);
    base->slab_bytes = pt_group_slab_bytes;
    base->destroy = destroy;
    draft d = {.spec = spec,
               .slots = pt_alloc(spec->atoms, sizeof *d.slots, err),
               .partners = pt_alloc(spec->atoms, sizeof *d.partners, err),
               .terms = pt_alloc(2 * spec->symmetry.table_length, sizeof *d.terms, err)};
    if (err->status || upload_terms(self, &d, err) || upload_spec(self, spec, err))
        destroy(base);
    else
        *out = base;
    free(d.slots);
    free(d.partners);
    free(d.terms);
    return err->status;
}
