/* The CPU's RMSD measure: frames into panels, and a tile's panels to the threads. */
#include "kernels/cpu/rmsd.h"

#include "core/base/sizes.h"
#include "kernels/host/host.h"

void pt_cpu_rmsd_prepare(const pt_measure *base, const void *records, int64_t count, void *slab) {
    const pt_rmsd_plan *plan = &((const pt_rmsd_measure *)base)->plan;
#pragma omp parallel for num_threads(base->device->threads) if (count > PT_CPU_PATCH)
    for (int64_t first = 0; first < count; first += PT_CPU_PANEL) {
        double *panel = (double *)slab + first / PT_CPU_PANEL * pt_panel_doubles(plan, PT_CPU_PANEL);
        for (int f = 0; f < PT_CPU_PANEL; f++) {
            const pt_slots atoms = {(const double *)records + pt_min(first + f, count - 1) * plan->atoms * 3,
                                    pt_steps_even(3, 1)};
            panel[pt_panel_squares_at(plan, PT_CPU_PANEL) + f] =
                pt_slots_prepare(plan, pt_one_thread(), atoms, panel + f, pt_cpu_panel_steps());
        }
    }
}

void pt_cpu_for_each_patch(const pt_device *device, const pt_block *block,
                           void (*compute_patch)(const void *self, int64_t top, int64_t left), const void *self) {
    const int64_t across = pt_ceil_div(block->columns, PT_CPU_PATCH);
    const int64_t patches = pt_ceil_div(block->rows, PT_CPU_PATCH) * across;
#pragma omp parallel for num_threads(device->threads) schedule(dynamic) if (patches > 1)
    for (int64_t patch = 0; patch < patches; patch++)
        compute_patch(self, patch / across * PT_CPU_PATCH, patch % across * PT_CPU_PATCH);
}

void pt_cpu_rmsd_patch(const void *self, int64_t top, int64_t left) {
    static pt_cpu_rmsd_panels *const by_isa[] = {[PT_ISA_PORTABLE] = pt_cpu_rmsd_panels_portable,
                                                 [PT_ISA_AVX2] = pt_cpu_rmsd_panels_avx2,
                                                 [PT_ISA_AVX512] = pt_cpu_rmsd_panels_avx512};
    pt_cpu_rmsd_panels *panels = by_isa[pt_host_isa()];
    const pt_rmsd_tile *tile = self;
    const pt_block *block = &tile->block;
    for (int64_t column = left; column < pt_min(left + PT_CPU_PATCH, block->columns); column += PT_CPU_PANEL)
        for (int64_t row = top; row < pt_min(top + PT_CPU_PATCH, block->rows); row += PT_CPU_PANEL)
            if (!block->diagonal || row <= column) panels(tile, row, column);
}

static void compute(const pt_measure *base, const pt_block *block) {
    const pt_rmsd_tile tile = pt_rmsd_tile_describe(base, block);
    pt_cpu_for_each_patch(base->device, block, pt_cpu_rmsd_patch, &tile);
}

pt_status pt_cpu_measure_rmsd(pt_device *device, const pt_rmsd_spec *spec, pt_measure **out, pt_error *err) {
    if (pt_rmsd_is_searched(spec)) return pt_cpu_measure_groups(device, spec, out, err);
    if (spec->sample) return pt_cpu_measure_fast_rmsd(device, spec, out, err);
    if (pt_rmsd_measure_create(device, spec, PT_CPU_PANEL, out, err)) return err->status;
    (*out)->prepare = pt_cpu_rmsd_prepare;
    (*out)->compute = compute;
    return PT_OK;
}
