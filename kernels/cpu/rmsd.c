/* The CPU's RMSD measure: frames into panels, and a tile's panels to the threads. */
#include "kernels/cpu/rmsd.h"

#include "core/base/sizes.h"
#include "kernels/host/host.h"

/* A thread takes a square of this many frames a side, so each frame that it fetches from memory serves many pairs. */
enum { PATCH = 8 * PT_CPU_PANEL };

static void prepare(const pt_measure *base, const void *records, int64_t count, void *slab) {
    const pt_rmsd_plan *plan = &((const pt_rmsd_measure *)base)->plan;
#pragma omp parallel for num_threads(base->device->threads) if (count > PATCH)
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

static void compute_patch(pt_cpu_rmsd_panels *panels, const pt_rmsd_tile *tile, int64_t top, int64_t left) {
    const pt_block *block = &tile->block;
    for (int64_t column = left; column < pt_min(left + PATCH, block->columns); column += PT_CPU_PANEL)
        for (int64_t row = top; row < pt_min(top + PATCH, block->rows); row += PT_CPU_PANEL)
            if (!block->diagonal || row <= column) panels(tile, row, column);
}

static void compute(const pt_measure *base, const pt_block *block) {
    static pt_cpu_rmsd_panels *const by_isa[] = {[PT_ISA_PORTABLE] = pt_cpu_rmsd_panels_portable,
                                                 [PT_ISA_AVX2] = pt_cpu_rmsd_panels_avx2,
                                                 [PT_ISA_AVX512] = pt_cpu_rmsd_panels_avx512};
    pt_cpu_rmsd_panels *panels = by_isa[pt_host_isa()];
    const pt_rmsd_tile tile = pt_rmsd_tile_describe(base, block);
    const int64_t across = pt_ceil_div(block->columns, PATCH), patches = pt_ceil_div(block->rows, PATCH) * across;
#pragma omp parallel for num_threads(base->device->threads) schedule(dynamic) if (patches > 1)
    for (int64_t patch = 0; patch < patches; patch++)
        compute_patch(panels, &tile, patch / across * PATCH, patch % across * PATCH);
}

pt_status pt_cpu_measure_rmsd(pt_device *device, const pt_rmsd_spec *spec, pt_measure **out, pt_error *err) {
    if (pt_rmsd_measure_create(device, spec, PT_CPU_PANEL, out, err)) return err->status;
    (*out)->prepare = prepare;
    (*out)->compute = compute;
    return PT_OK;
}
