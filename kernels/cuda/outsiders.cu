/* Each item's nearest outsider, from a tile on the GPU. */
#include "kernels/cuda/device.cuh"
#include "kernels/outsiders.h"

namespace {

constexpr int WARP = 32, LANE_COLUMNS = 8, BLOCK_WARPS = 4;
constexpr unsigned ALL_LANES = 0xffffffffU;

/* After an item's first few tiles its key seldom falls, and the plain read spares the atomic. */
__device__ void lower(uint64_t *nearest, uint64_t key) {
    if (key < *nearest) atomicMin((unsigned long long *)nearest, key);
}

/* Lowers the key of each row and of each column to the least among its entries whose groups differ.
 * Tile:  a warp owns 32 rows × 256 columns, and a block has 4 such strips, one above the other. A lane has every 32nd
 *        column, and keeps the group, the floor and the key of one row.
 * Edges: the last row and the last column are read again, which changes no minimum.
 * Bound: memory. The tile is read once, coalesced, and a float32 tile takes no float64 arithmetic. */
template <typename Real>
__global__ void __launch_bounds__(WARP *BLOCK_WARPS)
    keep_nearest_kernel(const Real *__restrict__ values, int rows, int columns, pt_outsider_search search) {
    const int top = (blockIdx.y * BLOCK_WARPS + threadIdx.y) * WARP;
    if (top >= rows) return;
    const int64_t own_row = search.first_row + min(top + (int)threadIdx.x, rows - 1);
    const int32_t own_group = search.groups[own_row];
    const float own_floor = search.floors[own_row];
    uint64_t own_key = UINT64_MAX;

    int column[LANE_COLUMNS], column_row[LANE_COLUMNS];
    int32_t groups[LANE_COLUMNS];
    float floors[LANE_COLUMNS];
    uint32_t column_reach[LANE_COLUMNS];
#pragma unroll
    for (int c = 0; c < LANE_COLUMNS; c++) {
        column[c] = min((int)((blockIdx.x * LANE_COLUMNS + c) * WARP + threadIdx.x), columns - 1);
        groups[c] = search.groups[search.first_column + column[c]];
        floors[c] = search.floors[search.first_column + column[c]];
        column_reach[c] = PT_NO_OUTSIDER;
        column_row[c] = 0;
    }

#pragma unroll 4
    for (int r = 0; r < WARP; r++) {
        const int row = min(top + r, rows - 1);
        const int32_t group = __shfl_sync(ALL_LANES, own_group, r);
        const float row_floor = __shfl_sync(ALL_LANES, own_floor, r);
        uint32_t lane_reach = PT_NO_OUTSIDER, lane_column = 0;
#pragma unroll
        for (int c = 0; c < LANE_COLUMNS; c++) {
            const float value = (float)values[(int64_t)row * columns + column[c]];
            const uint32_t reach =
                pt_outsider_reach(value, row_floor, floors[c]) | (groups[c] == group ? PT_NO_OUTSIDER : 0);
            if (reach < lane_reach) lane_reach = reach, lane_column = column[c];
            if (reach < column_reach[c]) column_reach[c] = reach, column_row[c] = row;
        }
        const uint32_t least = __reduce_min_sync(ALL_LANES, lane_reach);
        const uint32_t first = __reduce_min_sync(ALL_LANES, lane_reach == least ? lane_column : PT_NO_OUTSIDER);
        if ((int)threadIdx.x == r && least != PT_NO_OUTSIDER)
            own_key = pt_outsider_key(least, search.first_column + first);
    }

    lower(search.nearest + own_row, own_key);
#pragma unroll
    for (int c = 0; c < LANE_COLUMNS; c++)
        if (column_reach[c] != PT_NO_OUTSIDER)
            lower(search.nearest + search.first_column + column[c],
                  pt_outsider_key(column_reach[c], search.first_row + column_row[c]));
}

void keep_nearest(pt_device *device, const pt_distances *tile, const pt_outsider_search *search) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    const dim3 blocks(pt_ceil_div(tile->columns, LANE_COLUMNS * WARP), pt_ceil_div(tile->rows, BLOCK_WARPS * WARP));
    pt_with_real(tile->precision, [&](auto zero) {
        keep_nearest_kernel<<<blocks, dim3(WARP, BLOCK_WARPS), 0, gpu->stream>>>(
            (const decltype(zero) *)tile->values, (int)tile->rows, (int)tile->columns, *search);
    });
}

} // namespace

const pt_outsider_ops pt_cuda_outsiders = {.keep_nearest = keep_nearest};
