/* One pair of a tile by the accurate measure's arithmetic, on a few lanes of a warp. */
#pragma once

#include "kernels/cuda/rmsd_accurate.cuh"
#include "kernels/rmsd/overlay.h"

/* Enough lanes to read whole sectors, and few enough that adding their sums and solving cost little. */
constexpr int PAIR_LANES = 8, PT_BATCH = 1;

#define PT_BATCH_FUNCTION static __device__ __forceinline__
#define PT_EACH_PAIR(batch, i) for (int i = 0; i < PT_BATCH; i++)

using pt_batch = pt_slots_pair;

static __device__ inline double pt_batch_squares(const pt_batch *batch, int) { return batch->squares; }

/* Every lane ends with the same bits, and so takes the same branches. */
static __device__ __forceinline__ void pt_batch_multiply(const pt_batch *batch, int32_t start, int32_t end,
                                                         const int32_t *partners, double sums[9][PT_BATCH]) {
    double own[9] = {};
#pragma unroll 4
    for (int32_t slot = start + lane() % PAIR_LANES; slot < end; slot += PAIR_LANES) {
        double a[3], b[3];
        pt_slots_get(batch->row, slot, a);
        pt_slots_get(batch->column, partners ? partners[slot - start] : slot, b);
#pragma unroll
        for (int e = 0; e < 9; e++) own[e] = fma(a[e / 3], b[e % 3], own[e]);
    }
    const unsigned lanes = ((1u << PAIR_LANES) - 1) << (lane() - lane() % PAIR_LANES);
#pragma unroll
    for (int e = 0; e < 9; e++) {
#pragma unroll
        for (int distance = 1; distance < PAIR_LANES; distance *= 2) own[e] += __shfl_xor_sync(lanes, own[e], distance);
        sums[e][0] += own[e];
    }
}

#include "kernels/rmsd/batch.h"

/* PAIR_LANES neighbouring lanes call this together. The plan has no separate fit. */
static __device__ __forceinline__ double measure_pair(const pt_rmsd_tile &tile, int i, int j) {
    const pt_rmsd_plan &plan = tile.plan;
    const void *rows = tile.block.row_slab, *columns = tile.block.column_slab;
    const pt_slots_pair pair = {slots_of(plan, rows, i), slots_of(plan, columns, j),
                                squares_of(plan, rows, i) + squares_of(plan, columns, j)};
    double rmsd;
    int32_t permutation;
    pt_batch_measure(&plan, plan.fit == PT_FIT_NONE ? PT_FIT_NONE : PT_FIT_MEASURED, plan.permutation_count > 1, &pair,
                     &rmsd, &permutation);
    return rmsd == PT_IN_DOUBT ? pt_overlay_search(&plan, &pair, 0, plan.permutation_count).rmsd : rmsd;
}
