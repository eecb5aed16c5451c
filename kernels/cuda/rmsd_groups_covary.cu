/* The covariances that a search over groups of equivalent atoms starts from, on the tensor cores. */
#include "kernels/cuda/rmsd_groups.cuh"
#include "kernels/cuda/rmsd_product.cuh"

namespace {

static_assert(ROW_PANELS * PANEL == pt_group_patch::STEP && COLUMN_PANELS * PANEL == pt_group_patch::STEP);

__device__ __forceinline__ void store(const pt_group_patch &patch, pt_covariance which, double sums[9][PT_BATCH]) {
    const int row = blockIdx.y * pt_group_patch::STEP + row_panel_of_warp() * PANEL;
    const int column = blockIdx.x * pt_group_patch::STEP + column_panel_of_warp() * PANEL;
#pragma unroll
    for (int e = 0; e < 9; e++)
#pragma unroll
        for (int pair = 0; pair < PT_BATCH; pair += 2)
            (double2 &)patch.at(which, e, row + row_of(pair), column + column_of(pair)) = {sums[e][pair],
                                                                                           sums[e][pair + 1]};
}

/* Tile:  four warps own 32 × 32 pairs, as in rmsd.cu.
 * Bound: the tensor cores. */
__global__ void __launch_bounds__(BLOCK_THREADS, 2)
    covary_kernel(const __grid_constant__ pt_rmsd_tile tile, const __grid_constant__ pt_group_patch patch) {
    const pt_rmsd_plan &plan = tile.plan;
    const pt_block &block = tile.block;
    const int64_t top = patch.top + blockIdx.y * pt_group_patch::STEP;
    const int64_t left = patch.left + blockIdx.x * pt_group_patch::STEP;
    if (!pt_entry_is_wanted(&block, top, left)) return;

    const int64_t row = pt_min(top + warp() * PANEL, block.rows - 1);
    const int64_t column = pt_min(left + (warp() - ROW_PANELS) * PANEL, block.columns - 1);
    const pt_batch batch = {warp() < ROW_PANELS ? panel_of(plan, block.row_slab, row)
                                                : panel_of(plan, block.column_slab, column)};
    double sums[9][PT_BATCH] = {};
    pt_batch_multiply(&batch, plan.fitted.start, plan.fitted.moved, nullptr, sums);
    store(patch, PT_OF_STILL_FITTED, sums);
    pt_batch_multiply(&batch, plan.fitted.moved, plan.fitted.end, nullptr, sums);
    store(patch, PT_OF_FITTED, sums);
    if (pt_covariance_of_measured(&plan) != PT_OF_MEASURED) return;
    double measured[9][PT_BATCH] = {};
    pt_batch_multiply(&batch, plan.measured.start, plan.measured.end, nullptr, measured);
    store(patch, PT_OF_MEASURED, measured);
}

} // namespace

void pt_cuda_covary_patch(pt_cuda_device *gpu, const pt_rmsd_tile &tile, pt_group_patch patch) {
    const dim3 grid(patch.columns / pt_group_patch::STEP, patch.rows / pt_group_patch::STEP);
    covary_kernel<<<grid, BLOCK_THREADS, STAGES * sizeof(stage), gpu->stream>>>(tile, patch);
}
