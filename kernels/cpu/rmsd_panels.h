/* One panel of frames against another. The including file defines VECTOR_DOUBLES and the function's name, PANELS. */
#pragma once

#include "kernels/cpu/rmsd_product.h"
#include "kernels/rmsd/batch.h"

__attribute__((noinline)) static void settle(const pt_rmsd_tile *tile, int64_t i, int64_t j, const pt_batch *batch,
                                             double squares, int32_t permutation) {
    const pt_slots_pair pair = {{batch->row_panel + i % PT_CPU_PANEL, pt_cpu_panel_steps()},
                                {batch->column_panel + j % PT_CPU_PANEL, pt_cpu_panel_steps()},
                                squares};
    pt_entry_settle(tile, i, j, &pair, permutation);
}

void PANELS(const pt_rmsd_tile *tile, int64_t row, int64_t column) {
    const pt_rmsd_plan *plan = &tile->plan;
    const pt_block *block = &tile->block;
    const pt_batch batch = batch_at(tile, row, column);
    double rmsds[PT_BATCH];
    int32_t permutations[PT_BATCH];
    if (plan->permutation_count > 1)
        pt_batch_measure(plan, plan->fit, true, &batch, rmsds, permutations);
    else
        pt_batch_measure(plan, plan->fit, false, &batch, rmsds, permutations);

    PT_EACH_PAIR (&batch, pair) {
        const int64_t i = row + pair / PT_CPU_PANEL, j = column + pair % PT_CPU_PANEL;
        if (!pt_entry_is_missing(tile, i, j)) continue;
        if (pt_entry_is_settled(block, rmsds[pair], permutations[pair]))
            pt_entry_store(tile, i, j, rmsds[pair], permutations[pair]);
        else
            settle(tile, i, j, &batch, batch.squares[pair], permutations[pair]);
    }
}
