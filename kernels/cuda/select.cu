/* Reducing tiles of distances on the GPU. Each kernel reads its tile once, coalesced, and is bound by memory. */
#include "kernels/cuda/device.cuh"
#include "kernels/cuda/rmsd_screen.cuh"
#include "kernels/select.h"

#include <math.h>

namespace {

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffU;

/* ---- Shortlists ---- */

constexpr int DEPTH = 4; /* loads that a thread has in flight */

/* Offers each lane's entry to the warp's list, whose farthest entry every lane holds. Lane 0 alone touches the list. */
__device__ void offer_from_warp(pt_neighbor *list, int64_t length, pt_neighbor mine, pt_neighbor &farthest) {
    for (unsigned waiting = __ballot_sync(ALL_LANES, pt_neighbor_precedes(mine, farthest)); waiting;) {
        const int lane = __ffs(waiting) - 1;
        const pt_neighbor entry = {__shfl_sync(ALL_LANES, mine.distance, lane),
                                   __shfl_sync(ALL_LANES, mine.item, lane)};
        if (threadIdx.x == 0) {
            pt_shortlist_replace(list, length, entry);
            farthest = list[0];
        }
        farthest = {__shfl_sync(ALL_LANES, farthest.distance, 0), __shfl_sync(ALL_LANES, farthest.item, 0)};
        waiting &= (waiting - 1) & __ballot_sync(ALL_LANES, pt_neighbor_precedes(mine, farthest));
    }
}

/* Offers every entry to the list of its row, or of its column.
 * Tile:  32 warps own a list each, and walk along their rows. Columns are read 32 side by side and turned in shared
 *        memory, from the last row up: in a trajectory those rows are nearest, and leave little to replace.
 * Edges: read as NaN, which precedes nothing. */
template <typename Real, bool OfColumns>
__global__ void __launch_bounds__(WARP *WARP)
    keep_nearest_kernel(const Real *__restrict__ values, int64_t rows, int64_t columns, pt_shortlists to) {
    __shared__ Real patch[OfColumns ? DEPTH : 1][WARP][WARP + 1];
    const int64_t owners = OfColumns ? columns : rows, others = OfColumns ? rows : columns;
    const int64_t first_owner = (int64_t)blockIdx.x * WARP, owner = first_owner + threadIdx.y;
    pt_neighbor *list = to.lists + pt_min(owner, owners - 1) * to.length;
    pt_neighbor farthest = {0, 0};
    if (owner < owners) farthest = list[0];
    __syncwarp();

    for (int64_t start = 0; start < others; start += DEPTH * WARP) {
        Real value[DEPTH];
#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            const int64_t row = OfColumns ? rows - 1 - (start + d * WARP + threadIdx.y) : owner;
            const int64_t column = (OfColumns ? first_owner : start + d * WARP) + threadIdx.x;
            const bool offered = row >= 0 && row < rows && column < columns && !(to.skip_diagonal && row == column);
            value[d] = offered ? values[row * columns + column] : Real(NAN);
        }
        if constexpr (OfColumns) {
            __syncthreads();
#pragma unroll
            for (int d = 0; d < DEPTH; d++) patch[d][threadIdx.y][threadIdx.x] = value[d];
            __syncthreads();
#pragma unroll
            for (int d = 0; d < DEPTH; d++) value[d] = patch[d][threadIdx.x][threadIdx.y];
        }
#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            const int64_t step = start + d * WARP + threadIdx.x, other = OfColumns ? rows - 1 - step : step;
            offer_from_warp(list, to.length, {value[d], to.first_item + other}, farthest);
        }
    }
}

void keep_nearest(pt_device *device, const pt_distances *tile, const pt_shortlists *shortlists) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    const unsigned blocks = pt_ceil_div(shortlists->of_columns ? tile->columns : tile->rows, WARP);
    pt_with_real(tile->precision, [&](auto zero) {
        using Real = decltype(zero);
        const auto kernel = shortlists->of_columns ? keep_nearest_kernel<Real, true> : keep_nearest_kernel<Real, false>;
        kernel<<<blocks, dim3(WARP, WARP), 0, gpu->stream>>>((const Real *)tile->values, tile->rows, tile->columns,
                                                             *shortlists);
    });
}

/* ---- Collecting and adding up ----
 * Tile: a warp owns a strip of 32 rows × 256 columns, of which a lane has every 32nd column; a block has 4 strips, one
 *       above the other. Edges read as NaN, which fails every comparison. */

constexpr int LANE_COLUMNS = 8, STRIP_ROWS = 32, BLOCK_STRIPS = 4;

dim3 strip_grid(const pt_distances *tile) {
    return dim3(pt_ceil_div(tile->columns, LANE_COLUMNS * WARP), pt_ceil_div(tile->rows, BLOCK_STRIPS * STRIP_ROWS));
}

__device__ int64_t strip_top() { return ((int64_t)blockIdx.y * BLOCK_STRIPS + threadIdx.y) * STRIP_ROWS; }
__device__ int64_t lane_column(int c) { return ((int64_t)blockIdx.x * LANE_COLUMNS + c) * WARP + threadIdx.x; }

template <typename Real>
__device__ void read_lane(const Real *__restrict__ row, int64_t columns, Real (&value)[LANE_COLUMNS]) {
#pragma unroll
    for (int c = 0; c < LANE_COLUMNS; c++) value[c] = lane_column(c) < columns ? row[lane_column(c)] : Real(NAN);
}

template <typename Real>
__global__ void collect_kernel(const Real *values, int64_t rows, int64_t columns, pt_band band,
                               pt_candidate *candidates, int64_t capacity, unsigned long long *found) {
    double column_highs[LANE_COLUMNS];
    if (band.column_highs) read_lane(band.column_highs, columns, column_highs);
    for (int64_t row = strip_top(); row < pt_min(strip_top() + STRIP_ROWS, rows); row++) {
        const double high = band.row_highs ? band.row_highs[row] : band.high;
        Real value[LANE_COLUMNS];
        read_lane(values + row * columns, columns, value);
#pragma unroll
        for (int c = 0; c < LANE_COLUMNS; c++) {
            if (!(value[c] >= band.low && value[c] <= (band.column_highs ? column_highs[c] : high))) continue;
            const int64_t slot = atomicAdd(found, 1ULL);
            if (slot < capacity) candidates[slot] = {(int32_t)row, (int32_t)lane_column(c), value[c]};
        }
    }
}

void collect(pt_device *device, const pt_distances *tile, const pt_band *band, pt_candidate *candidates,
             int64_t capacity, int64_t *found) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    device->backend->fill(device, found, 0, sizeof *found);
    pt_with_real(tile->precision, [&](auto zero) {
        collect_kernel<<<strip_grid(tile), dim3(WARP, BLOCK_STRIPS), 0, gpu->stream>>>(
            (const decltype(zero) *)tile->values, tile->rows, tile->columns, *band, candidates, capacity,
            (unsigned long long *)found);
    });
}

/* Adds the sum of the lanes' shares. */
__device__ void add_from_warp(double *total, double share) {
    if (!__any_sync(ALL_LANES, share != 0)) return;
    for (int offset = WARP / 2; offset > 0; offset /= 2) share += __shfl_down_sync(ALL_LANES, share, offset);
    if (threadIdx.x == 0) atomicAdd(total, share);
}

template <typename Real>
__global__ void add_up_kernel(const Real *values, int64_t rows, int64_t columns, pt_term term, double *row_totals,
                              double *column_totals) {
    double column_share[LANE_COLUMNS] = {};
    int32_t label[LANE_COLUMNS];
#pragma unroll
    for (int c = 0; c < LANE_COLUMNS; c++)
        label[c] = term.row_labels && lane_column(c) < columns ? term.column_labels[lane_column(c)] : -1;

    for (int64_t row = strip_top(); row < pt_min(strip_top() + STRIP_ROWS, rows); row++) {
        const int32_t row_label = term.row_labels ? term.row_labels[row] : 0;
        Real value[LANE_COLUMNS];
        read_lane(values + row * columns, columns, value);
        double row_share = 0;
#pragma unroll
        for (int c = 0; c < LANE_COLUMNS; c++) {
            const double added = term.row_labels ? (label[c] == row_label ? value[c] : 0) : value[c] < term.below;
            row_share += added;
            column_share[c] += added;
        }
        if (row_totals) add_from_warp(row_totals + row, row_share);
    }
#pragma unroll
    for (int c = 0; c < LANE_COLUMNS; c++)
        if (column_share[c] != 0) atomicAdd(column_totals + lane_column(c), column_share[c]);
}

void add_up(pt_device *device, const pt_distances *tile, const pt_term *term, double *row_totals,
            double *column_totals) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    pt_with_real(tile->precision, [&](auto zero) {
        add_up_kernel<<<strip_grid(tile), dim3(WARP, BLOCK_STRIPS), 0, gpu->stream>>>(
            (const decltype(zero) *)tile->values, tile->rows, tile->columns, *term, row_totals, column_totals);
    });
}

} // namespace

const pt_select_ops pt_cuda_select = {.keep_nearest = keep_nearest,
                                      .collect = collect,
                                      .add_up = add_up,
                                      .screen_nearest = pt_cuda_screen_nearest,
                                      .screen_within = pt_cuda_screen_within};
