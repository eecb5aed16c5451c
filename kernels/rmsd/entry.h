/* Turning a batch's verdict on a pair into a tile's entries. */
#pragma once

#include "kernels/rmsd/overlay.h"

/* All that the work on a tile needs. A plane that the measure does not give is NULL. */
typedef struct {
    pt_rmsd_plan plan;
    pt_block block;
    pt_type precision;
    bool only_in_doubt, from_below; /* for a fast measure, which has filled in the other entries */
} pt_rmsd_tile;

static inline pt_rmsd_tile pt_rmsd_tile_describe(const pt_measure *base, const pt_block *block) {
    const pt_rmsd_measure *self = (const pt_rmsd_measure *)base;
    pt_rmsd_tile tile = {self->plan, *block, base->precision, self->is_fast, self->from_below};
    for (int plane = 0; plane < PT_PLANES; plane++)
        if (!base->pair_bytes[plane]) tile.block.planes[plane] = NULL;
    return tile;
}

PT_SHARED bool pt_entry_is_wanted(const pt_block *block, int64_t i, int64_t j) {
    return i < block->rows && j < block->columns && !(block->diagonal && j < i);
}

PT_SHARED bool pt_entry_is_missing(const pt_rmsd_tile *tile, int64_t i, int64_t j) {
    const pt_block *block = &tile->block;
    if (!pt_entry_is_wanted(block, i, j)) return false;
    return !tile->only_in_doubt ||
           pt_real_get(tile->precision, block->planes[PT_VALUES], i * block->columns + j) == PT_IN_DOUBT;
}

/* No more than pt_rmsd_pair()'s RMSD, even once it is rounded to float32. */
PT_SHARED double pt_entry_from_below(double rmsd) {
    return pt_greater(rmsd * (1 - 0x1p-23) - PT_RMSD_ERROR_ANGSTROM, 0);
}

PT_SHARED bool pt_entry_is_settled(const pt_block *block, double rmsd, int32_t permutation) {
    return rmsd != PT_IN_DOUBT && !block->planes[PT_GRADIENTS] &&
           (permutation != PT_IN_DOUBT || !block->planes[PT_BEST_PERMUTATION]);
}

PT_SHARED void pt_entry_store(const pt_rmsd_tile *tile, int64_t i, int64_t j, double rmsd, int32_t permutation) {
    const int64_t at = i * tile->block.columns + j;
    pt_real_set(tile->precision, tile->block.planes[PT_VALUES], at,
                tile->from_below ? pt_entry_from_below(rmsd) : rmsd);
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
