/* The GPU's part of a sparse channel: a slab's index, and the sums over the rare columns. */
#include "kernels/cuda/sparse.cuh"

#include "kernels/cuda/device.cuh"
#include "kernels/sparse_entry.h"

#include <cub/device/device_scan.cuh>

namespace {

constexpr int PANEL = 1024, WARP = 32, WARPS = 4;
constexpr unsigned ALL_LANES = ~0U;

/* A counting sort, with a warp for each item. The order within a bucket is left to chance, and decides nothing: the
 * postings of one key all go to different sums. */
void index_slab(pt_device *device, const pt_sparse_method *shared_method, const char *records, size_t record_bytes,
                const pt_sparse_slab *shared_slab) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    const pt_sparse_method method = *shared_method;
    const pt_sparse_slab slab = *shared_slab;
    const pt_packed_rows p = method.packed;
    device->backend->fill(device, slab.entries, 0, sizeof *slab.entries);
    device->backend->fill(device, slab.starts, 0, (slab.buckets + 1) * sizeof *slab.starts);
    device->backend->fill(device, slab.frequent, 0, slab.count * p.frequent * sizeof *slab.frequent);
    pt_for_each(gpu, slab.count, [=] __device__(int64_t item) {
        atomicAdd(slab.entries, pt_sparse_enter(&method, records + item * record_bytes, &slab, item));
    });
    pt_for_each(gpu, slab.count * WARP, [=] __device__(int64_t thread) {
        const int64_t item = thread / WARP;
        const pt_packed_row row = p.rows[slab.rows[item]];
        for (int64_t k = row.first + thread % WARP; k < row.rare; k += WARP)
            slab.frequent[(item + 1) * p.frequent + p.keys[k]] = pt_sparse_expand(method.kernel, p.values[k]);
        for (int64_t k = row.rare + thread % WARP; k < row.end; k += WARP)
            atomicAdd(&slab.starts[pt_sparse_bucket(&slab, item / PANEL, p.keys[k])], 1);
    });
    size_t bytes = slab.workspace_bytes;
    pt_cuda_check(gpu, cub::DeviceScan::InclusiveSum(slab.workspace, bytes, slab.starts, slab.starts,
                                                     (int)slab.buckets + 1, gpu->stream));
    pt_for_each(gpu, slab.count * WARP, [=] __device__(int64_t thread) {
        if (!pt_sparse_has_index(&slab)) return;
        const int64_t item = thread / WARP;
        const pt_packed_row row = p.rows[slab.rows[item]];
        for (int64_t k = row.rare + thread % WARP; k < row.end; k += WARP)
            slab.postings[atomicSub(&slab.starts[pt_sparse_bucket(&slab, item / PANEL, p.keys[k])], 1) - 1] = {
                p.keys[k], (int32_t)(item % PANEL), pt_sparse_expand(method.kernel, p.values[k])};
    });
}

__device__ inline pt_posting load_posting(const pt_posting *postings, uint32_t at, uint32_t end) {
    if (at >= end) return {-1, 0, 0};
    const int4 bits = __ldg((const int4 *)postings + at);
    return {bits.x, bits.y, __hiloint2double(bits.w, bits.z)};
}

/* The lanes look up an entry each, and then go through the buckets together, in the row's order. */
template <pt_op OP>
__device__ void add_rare(const pt_sparse_method &method, pt_packed_row row, const pt_sparse_slab &slab, int64_t panel,
                         double *sums) {
    constexpr int AHEAD = 4; /* buckets whose first postings are on their way at once */
    const int lane = threadIdx.x;
    for (int64_t first = row.rare; first < row.end; first += WARP) {
        int32_t own_key = 0;
        uint32_t own_start = 0, own_end = 0;
        double own_x = 0;
        if (first + lane < row.end) {
            own_key = method.packed.keys[first + lane];
            own_x = pt_sparse_expand(method.kernel, method.packed.values[first + lane]);
            const uint32_t *bucket = slab.starts + pt_sparse_bucket(&slab, panel, own_key);
            own_start = bucket[0], own_end = bucket[1];
        }
        for (unsigned waiting = __ballot_sync(ALL_LANES, own_start < own_end); waiting;) {
            int from[AHEAD];
            uint32_t start[AHEAD], end[AHEAD];
            pt_posting posting[AHEAD];
#pragma unroll
            for (int b = 0; b < AHEAD; b++, waiting &= waiting - 1) {
                from[b] = __ffs(waiting) - 1;
                start[b] = __shfl_sync(ALL_LANES, own_start, from[b]);
                end[b] = waiting ? __shfl_sync(ALL_LANES, own_end, from[b]) : 0;
                posting[b] = load_posting(slab.postings, start[b] + lane, end[b]);
            }
#pragma unroll
            for (int b = 0; b < AHEAD; b++) {
                const int32_t key = __shfl_sync(ALL_LANES, own_key, from[b]);
                const double x = __shfl_sync(ALL_LANES, own_x, from[b]);
                for (uint32_t at = start[b]; at < end[b]; at += WARP) {
                    const pt_posting now = posting[b];
                    posting[b] = load_posting(slab.postings, at + WARP + lane, end[b]);
                    if (now.key == key) sums[now.item] = pt_sparse_add(OP, sums[now.item], x, now.value);
                }
                __syncwarp();
            }
        }
    }
}

__device__ inline double decay(pt_type type, double value) {
    return type == PT_FLOAT64 ? exp(-value) : expf(-(float)value);
}

__device__ inline void finish_pair(const pt_sparse_method &method, const pt_sparse_tile &tile, int64_t i, int64_t j,
                                   double sum) {
    const double row_own = tile.rows.owns[i], column_own = tile.columns.owns[j];
    double part = pt_sparse_is_near(&method, row_own + column_own, tile.rows.slacks[i] + tile.columns.slacks[j], sum)
                      ? pt_sparse_merge(&method, tile.rows.rows[i], tile.columns.rows[j])
                      : pt_link_sum(&method.link, method.kernel, row_own, column_own, sum);
    if (method.link.degree) part = pt_power(part + method.link.coef0, method.link.degree);
    if (method.link.exponential) part = decay(tile.exp_type, part);
    const int64_t at = i * tile.columns.count + j;
    const double total = fma(tile.share, part, tile.so_far ? pt_real_get(tile.so_far_type, tile.so_far, at) : 0);
    pt_real_set(tile.to_type, tile.to, at, tile.exponential ? decay(tile.exp_type, total) : total);
}

/* One channel's step of a tile (see pt_sparse_tile).
 * Tile:   a warp owns one row × one panel, whose sums lie in shared memory. Each sum takes its terms in the order of
 *         their columns, so it has the same bits in any block.
 * Bound:  the latency of the L2 cache, as most buckets hold fewer postings than a warp has lanes. */
template <pt_op OP>
__global__ void __launch_bounds__(WARPS *WARP, 6)
    sparse_kernel(const __grid_constant__ pt_sparse_method method, const __grid_constant__ pt_sparse_tile tile) {
    __shared__ double all_sums[WARPS][PANEL];
    double *sums = all_sums[threadIdx.y];
    const int64_t i = (int64_t)blockIdx.x * WARPS + threadIdx.y, panel = blockIdx.y, corner = panel * PANEL;
    const int left = tile.diagonal ? (int)pt_max(0, i - corner) : 0, end = pt_min(PANEL, tile.columns.count - corner);
    if (i >= tile.rows.count || left >= end) return;

    const double *dense = tile.dense_sums + i * tile.columns.count + corner;
#pragma unroll 8
    for (int j = threadIdx.x; j < end; j += WARP)
        sums[j] = tile.dense_sums && j >= left ? pt_sparse_start(&method, __ldcs(dense + j)) : 0;
    __syncwarp();
    if (pt_sparse_has_index(&tile.columns))
        add_rare<OP>(method, method.packed.rows[tile.rows.rows[i]], tile.columns, panel, sums);
    else
        for (int j = threadIdx.x; j < end; j += WARP)
            sums[j] = pt_sparse_add_shared(&method, sums[j], tile.rows.rows[i], tile.columns.rows[corner + j]);
    for (int j = threadIdx.x; j < end; j += WARP)
        if (j >= left) finish_pair(method, tile, i, corner + j, sums[j]);
}

void compute(pt_device *device, const pt_sparse_method *method, const pt_sparse_tile *tile) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    const auto kernel = method->op == PT_OP_HARMONIC ? sparse_kernel<PT_OP_HARMONIC>
                        : method->op == PT_OP_MIN    ? sparse_kernel<PT_OP_MIN>
                                                     : sparse_kernel<PT_OP_DOT>;
    const dim3 grid(pt_ceil_div(tile->rows.count, WARPS), pt_ceil_div(tile->columns.count, PANEL));
    kernel<<<grid, dim3(WARP, WARPS), 0, gpu->stream>>>(*method, *tile);
}

} // namespace

const pt_sparse_ops pt_cuda_sparse = {PANEL, index_slab, compute};
