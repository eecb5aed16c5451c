/* The CPU's RMSD measure over groups of equivalent atoms. */
#include "kernels/cpu/rmsd.h"

#include "core/base/sizes.h"
#include "kernels/host/host.h"

#include <string.h>

static void prepare(const pt_measure *base, const void *records, int64_t count, void *slab) {
    pt_cpu_rmsd_prepare(base, records, count, slab);
    memcpy(pt_group_records(base, slab, count), records, count * base->record_bytes);
}

static void compute_panels(const void *self, int64_t top, int64_t left) {
    static pt_cpu_group_panels *const by_isa[] = {[PT_ISA_PORTABLE] = pt_cpu_group_panels_portable,
                                                  [PT_ISA_AVX2] = pt_cpu_group_panels_avx2,
                                                  [PT_ISA_AVX512] = pt_cpu_group_panels_avx512};
    pt_cpu_group_panels *panels = by_isa[pt_host_isa()];
    const pt_group_tile *tile = self;
    const pt_block *block = &tile->accurate.block;
    for (int64_t column = left; column < pt_min(left + PT_CPU_PATCH, block->columns); column += PT_CPU_PANEL)
        for (int64_t row = top; row < pt_min(top + PT_CPU_PATCH, block->rows); row += PT_CPU_PANEL)
            if (!block->diagonal || row <= column) panels(tile, row, column);
}

static void compute(const pt_measure *base, const pt_block *block) {
    const pt_group_tile tile = pt_group_tile_describe(base, block);
    pt_cpu_for_each_patch(base->device, block, compute_panels, &tile);
}

pt_status pt_cpu_measure_groups(pt_device *device, const pt_rmsd_spec *spec, pt_measure **out, pt_error *err) {
    PT_TRY(pt_group_measure_create(device, spec, PT_CPU_PANEL, out, err));
    (*out)->prepare = prepare;
    (*out)->compute = compute;
    return PT_OK;
}
