/* The CPU's fast RMSD measure: deviations in float32, and the accurate panels for the pairs that those leave in doubt.
 */
#include "kernels/cpu/rmsd_fast.h"

#include "kernels/host/host.h"

#include <string.h>

#define PT_DEVIATION_FUNCTION static inline
typedef float pt_deviation; /* the frame's first value in its panel */

static inline double pt_deviation_put(pt_deviation *deviation, int32_t slot, int axis, double value) {
    return deviation[(3 * slot + axis) * PT_CPU_FAST_PANEL] = (float)value;
}

#include "kernels/rmsd/deviation.h"

static void prepare(const pt_measure *base, const void *records, int64_t count, void *slab) {
    const pt_fast_measure *self = (const pt_fast_measure *)base;
    const pt_rmsd_plan *accurate = &self->accurate.plan;
    const pt_fast_layout layout = pt_fast_layout_of(base, count);
    pt_cpu_rmsd_prepare(base, records, count, slab);
#pragma omp parallel for num_threads(base->device->threads) if (count > PT_CPU_PATCH)
    for (int64_t first = 0; first < count; first += PT_CPU_FAST_PANEL) {
        float *deviations = (float *)((char *)slab + layout.deviations) + first * 3 * self->plan.slots;
        float *terms = (float *)((char *)slab + layout.terms) + first * PT_FRAME_TERMS;
        for (int f = 0; f < PT_CPU_FAST_PANEL; f++) {
            const int64_t frame = pt_min(first + f, count - 1);
            const double *panel =
                (const double *)slab + frame / PT_CPU_PANEL * pt_panel_doubles(accurate, PT_CPU_PANEL);
            const pt_frame_terms own = pt_deviation_prepare(
                accurate, &self->plan, pt_one_thread(), (const double *)records + frame * 3 * accurate->atoms,
                (pt_slots){panel + frame % PT_CPU_PANEL, pt_cpu_panel_steps()}, deviations + f);
            float values[PT_FRAME_TERMS];
            memcpy(values, &own, sizeof values);
            for (int t = 0; t < PT_FRAME_TERMS; t++) terms[t * PT_CPU_FAST_PANEL + f] = values[t];
        }
    }
}

static pt_cpu_fast_slab open_slab(const pt_measure *base, const void *slab, int64_t count) {
    const pt_fast_layout layout = pt_fast_layout_of(base, count);
    return (pt_cpu_fast_slab){(const float *)((const char *)slab + layout.deviations),
                              (const float *)((const char *)slab + layout.terms)};
}

/* If the accurate measure would have been faster on its first corner, that takes the whole patch. */
static void compute_patch(const void *self, int64_t top, int64_t left) {
    static pt_cpu_fast_panels *const by_isa[] = {[PT_ISA_PORTABLE] = pt_cpu_fast_panels_portable,
                                                 [PT_ISA_AVX2] = pt_cpu_fast_panels_avx2,
                                                 [PT_ISA_AVX512] = pt_cpu_fast_panels_avx512};
    pt_cpu_fast_panels *panels = by_isa[pt_host_isa()];
    const pt_cpu_fast_tile *tile = self;
    const pt_block *block = &tile->accurate.block;
    for (int64_t column = left; column < pt_min(left + PT_CPU_PATCH, block->columns); column += PT_CPU_FAST_PANEL) {
        for (int64_t row = top; row < pt_min(top + PT_CPU_PATCH, block->rows); row += PT_CPU_FAST_PANEL) {
            if (block->diagonal && row > column) continue;
            const bool was_slower = panels(tile, row, column);
            if (!was_slower || tile->plan.is_stored || row != top || column != left) continue;
            pt_rmsd_tile whole = tile->accurate;
            whole.only_in_doubt = false;
            pt_cpu_rmsd_patch(&whole, top, left);
            return;
        }
    }
}

static void compute(const pt_measure *base, const pt_block *block) {
    const pt_cpu_fast_tile tile = {pt_rmsd_tile_describe(base, block), ((const pt_fast_measure *)base)->plan,
                                   open_slab(base, block->row_slab, block->rows),
                                   open_slab(base, block->column_slab, block->columns)};
    pt_cpu_for_each_patch(base->device, block, compute_patch, &tile);
}

/* A product is rounded once at most, and then with each addition in its chunk and of each later chunk. */
static double sum_error(int64_t slots) {
    const int64_t chunks = 2 + slots / PT_CPU_FAST_CHUNK; /* each of the two runs of slots may end in a short one */
    return (double)(1 + pt_min(slots, PT_CPU_FAST_CHUNK) + chunks) * 0x1p-24;
}

pt_status pt_cpu_measure_fast_rmsd(pt_device *device, const pt_rmsd_spec *spec, pt_measure **out, pt_error *err) {
    static const pt_fast_format format = {PT_CPU_FAST_PANEL, PT_SLOT_GROUP, sizeof(float), sum_error};
    PT_TRY(pt_fast_measure_create(device, spec, PT_CPU_PANEL, &format, out, err));
    (*out)->prepare = prepare;
    (*out)->compute = compute;
    return PT_OK;
}
