/* One panel of frames against another, over groups of equivalent atoms. The including file defines VECTOR_DOUBLES and
 * the function's name, GROUP_PANELS. */
#pragma once

#include "kernels/cpu/rmsd_product.h"
#include "kernels/rmsd/groups/measure.h"

#include <string.h>

PT_SHARED void pt_batch_load(const pt_batch *batch, pt_covariance which, double sums[9][PT_BATCH]) {
    memcpy(sums, batch->covariances[which], sizeof batch->covariances[which]);
}

/* Where they lie in a panel. */
typedef struct {
    int64_t slot, head, partner;
} pt_term_operands;

PT_SHARED pt_term_operands pt_batch_fetch(const pt_batch *batch, const pt_section *section, pt_term term) {
    (void)batch;
    const int64_t first = section->moved;
    return (pt_term_operands){(first + term.slot) * SLOT_DOUBLES, (first + term.head) * SLOT_DOUBLES,
                              (first + term.partner) * SLOT_DOUBLES};
}

PT_SHARED void pt_batch_add_term(const pt_batch *batch, const pt_term_operands *at, double sums[9][PT_BATCH]) {
    const int64_t slot = at->slot, head = at->head, partner = at->partner;
    for (int column = 0; column < batch->columns; column += VECTOR_DOUBLES) {
        vector b[3];
        PT_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const double *along = batch->column_panel + axis * PT_CPU_PANEL + column;
            b[axis] = *(const vector *)&along[partner] - *(const vector *)&along[slot];
        }
        for (int row = 0; row < batch->rows; row++) {
            PT_UNROLL
            for (int e = 0; e < 9; e++) {
                const double *along = batch->row_panel + e / 3 * PT_CPU_PANEL + row;
                *(vector *)&sums[e][row * PT_CPU_PANEL + column] += (along[slot] - along[head]) * b[e % 3];
            }
        }
    }
}

#include "kernels/rmsd/groups/batch.h"

void GROUP_PANELS(const pt_group_tile *tile, int64_t row, int64_t column) {
    const pt_rmsd_plan *plan = &tile->accurate.plan;
    const pt_block *block = &tile->accurate.block;
    double sums[PT_COVARIANCES][9][PT_BATCH] = {0}, rmsds[PT_BATCH];
    pt_batch batch = batch_at(&tile->accurate, row, column);
    batch.covariances = sums;
    pt_batch_multiply(&batch, plan->fitted.start, plan->fitted.moved, NULL, sums[PT_OF_STILL_FITTED]);
    pt_batch_load(&batch, PT_OF_STILL_FITTED, sums[PT_OF_FITTED]);
    pt_batch_multiply(&batch, plan->fitted.moved, plan->fitted.end, NULL, sums[PT_OF_FITTED]);
    if (pt_covariance_of_measured(plan) == PT_OF_MEASURED)
        pt_batch_multiply(&batch, plan->measured.start, plan->measured.end, NULL, sums[PT_OF_MEASURED]);

    pt_batch_measure_groups(plan, &tile->groups, &batch, rmsds);

    PT_EACH_PAIR (&batch, pair) {
        const int64_t i = row + pair / PT_CPU_PANEL, j = column + pair % PT_CPU_PANEL, width = 3 * plan->atoms;
        if (!pt_entry_is_wanted(block, i, j)) continue;
        if (rmsds[pair] == PT_IN_DOUBT)
            rmsds[pair] = pt_rmsd_pair(&tile->groups.spec, tile->row_records + i * width,
                                       tile->column_records + j * width, NULL, NULL);
        pt_entry_store(&tile->accurate, i, j, rmsds[pair], 0);
    }
}
