/* Turning a batch's verdict on a pair into a tile's entries. */
#pragma once

#include "kernels/rmsd/overlay.h"

/* Marks a value or a permutation that a batch could not settle. */
enum { PT_IN_DOUBT = -1 };

/* All that the work on a tile needs. A plane that the measure does not give is NULL. */
typedef struct {
    pt_rmsd_plan plan;
    pt_block block;
    pt_type precision;
} pt_rmsd_tile;

static inline pt_rmsd_tile pt_rmsd_tile_describe(const pt_measure *base, const pt_block *block) {
    pt_rmsd_tile tile = {((const pt_rmsd_measure *)base)->plan, *block, base->precision};
    for (int plane = 0; plane < PT_PLANES; plane++)
        if (!base->pair_bytes[plane]) tile.block.planes[plane] = NULL;
    return tile;
}

PT_SHARED bool pt_entry_is_wanted(const pt_block *block, int64_t i, int64_t j) {
    return i < block->rows && j < block->columns && !(block->diagonal && j < i);
}

PT_SHARED bool pt_entry_is_settled(const pt_block *block, double rmsd, int32_t permutation) {
    return rmsd != PT_IN_DOUBT && !block->planes[PT_GRADIENTS] &&
           (permutation != PT_IN_DOUBT || !block->planes[PT_BEST_PERMUTATION]);
}

PT_SHARED void pt_entry_store(const pt_rmsd_tile *tile, int64_t i, int64_t j, double rmsd, int32_t permutation) {
    const int64_t at = i * tile->block.columns + j;
    pt_real_set(tile->precision, tile->block.planes[PT_VALUES], at, rmsd);
    if (tile->block.planes[PT_BEST_PERMUTATION]) ((int32_t *)tile->block.planes[PT_BEST_PERMUTATION])[at] = permutation;
}

/* Works out and stores an entry that is not settled. `permutation` is the best, unless it is in doubt. */
PT_SHARED void pt_entry_settle(const pt_rmsd_tile *tile, int64_t i, int64_t j, const pt_slots_pair *pair,
                               int32_t permutation) {
    const pt_rmsd_plan *plan = &tile->plan;
    const bool known = permutation != PT_IN_DOUBT;
    pt_overlay lay = {0, {0}, {0}, 0};
    if (!(tile->block.diagonal && i == j))
        lay = pt_overlay_search(plan, pair, known ? permutation : 0, known ? permutation + 1 : plan->permutation_count);
    pt_entry_store(tile, i, j, lay.rmsd, lay.permutation);
    if (!tile->block.planes[PT_GRADIENTS]) return;
    const size_t offset = (i * tile->block.columns + j) * plan->atoms * 3 * pt_real_bytes(tile->precision);
    const pt_gradient gradient = {(char *)tile->block.planes[PT_GRADIENTS] + offset, tile->precision,
                                  pt_steps_even(3, 1)};
    pt_overlay_differentiate(plan, pt_one_thread(), pair, &lay, gradient);
}
