/* The GPU's RMSD measure: one float64 matrix product a tile, with the polynomial solved in the registers that the
 * product ends in. Covariances never reach memory. */
#include "kernels/cuda/device.cuh"
#include "kernels/cuda/rmsd_accurate.cuh"
#include "kernels/cuda/rmsd_product.cuh"

#define PT_BATCH_FUNCTION static __device__ __forceinline__
#define PT_EACH_PAIR(batch, i)                                                                                         \
    PT_UNROLL                                                                                                          \
    for (int i = 0; i < PT_BATCH; i++)
#include "kernels/rmsd/batch.h"

namespace {

constexpr int BLOCK_ROWS = ROW_PANELS * PANEL, BLOCK_COLUMNS = COLUMN_PANELS * PANEL, PREPARE_THREADS = 128;
constexpr int RESIDENT_BLOCKS = 2;

/* Blocks go down a band of rows before they go across, so that those running at one time share their panels in the
 * second-level cache. */
constexpr int BAND_BLOCKS = 512 / BLOCK_ROWS, MOST_BANDS = 65535;

/* The panel that holds a frame; past the end, the last one, so that a warp beyond the tile's edge can keep step. */
__device__ const double *row_panel(const pt_rmsd_tile &tile, int64_t row) {
    return panel_of(tile.plan, tile.block.row_slab, pt_min(row, tile.block.rows - 1));
}

__device__ const double *column_panel(const pt_rmsd_tile &tile, int64_t column) {
    return panel_of(tile.plan, tile.block.column_slab, pt_min(column, tile.block.columns - 1));
}

__device__ __noinline__ void settle(const pt_rmsd_tile &tile, int64_t i, int64_t j, int32_t permutation) {
    const void *rows = tile.block.row_slab, *columns = tile.block.column_slab;
    const pt_slots_pair pair = {slots_of(tile.plan, rows, i), slots_of(tile.plan, columns, j),
                                squares_of(tile.plan, rows, i) + squares_of(tile.plan, columns, j)};
    pt_entry_settle(&tile, i, j, &pair, permutation);
}

template <pt_fit_kind fit, bool symmetry>
__device__ __forceinline__ void compute_square(const pt_rmsd_tile &tile, int64_t top, int64_t left) {
    const int64_t row = top + row_panel_of_warp() * PANEL, column = left + column_panel_of_warp() * PANEL;
    const int64_t squares_at = pt_panel_squares_at(&tile.plan, PANEL);
    const pt_batch batch = {warp() < ROW_PANELS ? row_panel(tile, top + warp() * PANEL)
                                                : column_panel(tile, left + (warp() - ROW_PANELS) * PANEL),
                            row_panel(tile, row) + squares_at, column_panel(tile, column) + squares_at};
    double rmsds[PT_BATCH];
    int32_t permutations[PT_BATCH];
    pt_batch_measure(&tile.plan, fit, symmetry, &batch, rmsds, permutations);
    /* Two loops, and not the two arms of one branch: nvcc 13.0 lets the call overwrite a uniform register that the
     * lanes in the other arm still need. */
    unsigned unsettled = 0;
    PT_EACH_PAIR (&batch, pair) {
        const int64_t i = row + row_of(pair), j = column + column_of(pair);
        if (!pt_entry_is_missing(&tile, i, j)) continue;
        if (pt_entry_is_settled(&tile.block, rmsds[pair], permutations[pair]))
            pt_entry_store(&tile, i, j, rmsds[pair], permutations[pair]);
        else
            unsettled |= 1 << pair;
    }
    if (!__any_sync(~0u, unsettled)) return;
    PT_EACH_PAIR (&batch, pair) {
        if (unsettled >> pair & 1) settle(tile, row + row_of(pair), column + column_of(pair), permutations[pair]);
        __syncwarp();
    }
}

/* Tile:  four warps own 32 × 32 pairs. Two blocks share a multiprocessor, so that one multiplies while the other waits
 *        or solves.
 * Bound: the tensor cores; memory, for a tile of few rows or columns. */
template <pt_fit_kind fit, bool symmetry>
__global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS)
    rmsd_kernel(const __grid_constant__ pt_rmsd_tile tile, unsigned band_blocks) {
    const int64_t top = ((int64_t)blockIdx.y * band_blocks + blockIdx.x % band_blocks) * BLOCK_ROWS;
    const int64_t left = (int64_t)(blockIdx.x / band_blocks) * BLOCK_COLUMNS;
    if (pt_entry_is_wanted(&tile.block, top, left)) compute_square<fit, symmetry>(tile, top, left);
}

/* The same for a list of squares, whose length only the device knows. */
template <pt_fit_kind fit, bool symmetry>
__global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS)
    listed_kernel(const __grid_constant__ pt_rmsd_tile tile, pt_square_list squares, unsigned across) {
    static_assert(pt_square_list::SIDE == BLOCK_ROWS && pt_square_list::SIDE == BLOCK_COLUMNS);
    for (unsigned k = blockIdx.x; k < *squares.count; k += gridDim.x)
        compute_square<fit, symmetry>(tile, squares.numbers[k] / across * BLOCK_ROWS,
                                      squares.numbers[k] % across * BLOCK_COLUMNS);
}

/* A block for each frame, the last panel's padding included. */
__global__ void __launch_bounds__(PREPARE_THREADS)
    prepare_kernel(const __grid_constant__ pt_rmsd_plan plan, const double *records, int64_t count, double *slab) {
    double *panel = slab + blockIdx.x / PANEL * pt_panel_doubles(&plan, PANEL);
    const int frame = blockIdx.x % PANEL;
    const pt_slots atoms = {records + pt_min(blockIdx.x, count - 1) * plan.atoms * 3, pt_steps_even(3, 1)};
    const double squares =
        pt_slots_prepare(&plan, {(int)threadIdx.x, PREPARE_THREADS}, atoms, panel + frame_offset(frame), panel_steps());
    if (threadIdx.x == 0) panel[pt_panel_squares_at(&plan, PANEL) + frame] = squares;
}

template <pt_fit_kind fit>
auto kernel_for(bool symmetry) {
    return symmetry ? rmsd_kernel<fit, true> : rmsd_kernel<fit, false>;
}

void compute(const pt_measure *base, const pt_block *block) {
    pt_cuda_device *gpu = pt_cuda_enter(base->device);
    if (block->rows == 0 || block->columns == 0) return;
    const pt_rmsd_tile tile = pt_rmsd_tile_describe(base, block);
    const int64_t down = pt_ceil_div(block->rows, BLOCK_ROWS), across = pt_ceil_div(block->columns, BLOCK_COLUMNS);
    const int64_t band_blocks = pt_max(pt_min(down, BAND_BLOCKS), pt_ceil_div(down, MOST_BANDS));
    const dim3 grid(across * band_blocks, pt_ceil_div(down, band_blocks));

    const bool symmetry = tile.plan.permutation_count > 1;
    const auto kernel = tile.plan.fit == PT_FIT_MEASURED ? kernel_for<PT_FIT_MEASURED>(symmetry)
                        : tile.plan.fit == PT_FIT_APART  ? kernel_for<PT_FIT_APART>(symmetry)
                                                         : kernel_for<PT_FIT_NONE>(symmetry);
    kernel<<<grid, BLOCK_THREADS, STAGES * sizeof(stage), gpu->stream>>>(tile, band_blocks);
}

} // namespace

void pt_cuda_rmsd_prepare(const pt_measure *base, const void *records, int64_t count, void *slab) {
    pt_cuda_device *gpu = pt_cuda_enter(base->device);
    if (count == 0) return;
    prepare_kernel<<<pt_round_up(count, PANEL), PREPARE_THREADS, 0, gpu->stream>>>(
        ((const pt_rmsd_measure *)base)->plan, (const double *)records, count, (double *)slab);
}

void pt_cuda_rmsd_settle(const pt_measure *base, const pt_block *block, pt_square_list squares) {
    pt_cuda_device *gpu = pt_cuda_enter(base->device);
    const pt_rmsd_tile tile = pt_rmsd_tile_describe(base, block);
    const bool symmetry = tile.plan.permutation_count > 1;
    const auto kernel = tile.plan.fit == PT_FIT_NONE
                            ? (symmetry ? listed_kernel<PT_FIT_NONE, true> : listed_kernel<PT_FIT_NONE, false>)
                            : (symmetry ? listed_kernel<PT_FIT_MEASURED, true> : listed_kernel<PT_FIT_MEASURED, false>);
    kernel<<<gpu->multiprocessors * RESIDENT_BLOCKS, BLOCK_THREADS, STAGES * sizeof(stage), gpu->stream>>>(
        tile, squares, pt_ceil_div(block->columns, BLOCK_COLUMNS));
}

pt_status pt_cuda_measure_rmsd(pt_device *device, const pt_rmsd_spec *spec, pt_measure **out, pt_error *err) {
    if (pt_rmsd_is_searched(spec)) return pt_cuda_measure_groups(device, spec, out, err);
    if (spec->sample) return pt_cuda_measure_fast_rmsd(device, spec, out, err);
    if (pt_rmsd_measure_create(device, spec, PANEL, out, err)) return err->status;
    (*out)->prepare = pt_cuda_rmsd_prepare;
    (*out)->compute = compute;
    return PT_OK;
}
