/* Preparing a feature channel's slab on the GPU: its items' own terms, and then its expanded values. */
#pragma once

#include "kernels/cuda/feature_pairs.cuh"
#include "kernels/methods.h"

#include <cub/block/block_reduce.cuh>
#include <cuda_fp16.h>

/* PT_OP_DOT takes its expanded rows one after another, as cuBLAS does; the other operations take panels. Tensor cores
 * run at full speed only on aligned rows, so counts and widths are padded, with zeros. */
struct slab_layout {
    int64_t items, bins, width; /* padded; a row holds a run of `bins` for each term of a series or part of a split */
    size_t values_at, bytes;
};

inline slab_layout slab_layout_of(const pt_channel &channel, pt_type work, int64_t count) {
    const bool product = channel.op == PT_OP_DOT;
    slab_layout layout;
    layout.items = pt_round_up(count, product ? 16 : work == PT_FLOAT64 ? PANEL<double> : PANEL<float>);
    layout.bins = pt_round_up(channel.bins, product ? 16 : stage_bins(channel.op));
    layout.width = layout.bins * (channel.method == PT_SPLIT_GEMM ? 2 : channel.rank);
    layout.values_at = pt_round_up(layout.items * sizeof(double), 256);
    const size_t value_bytes = pt_methods[channel.method].uses_float16 ? sizeof(__half) : pt_real_bytes(work);
    layout.bytes = layout.values_at + pt_round_up(layout.items * layout.width * value_bytes, 256);
    return layout;
}

/* One channel's values in a run of records. Past their ends it reads 0. */
struct channel_values {
    const char *records;
    size_t record_bytes;
    pt_type precision;
    int64_t count, offset, bins;
    const double *square_sums; /* with these, rows are brought to length 1 */

    __device__ bool has(int64_t item, int64_t bin) const { return item < count && bin < bins; }
    __device__ double at(int64_t item, int64_t bin) const {
        if (!has(item, bin)) return 0;
        const double value = pt_real_get(precision, records + item * record_bytes, offset + bin);
        return square_sums ? value * pt_unit_factor(square_sums[item]) : value;
    }
};

constexpr int ITEM_THREADS = 256;

/* owns[item] = Σ term(item, bin), one block an item, in a fixed order. A term may read what that replaces. */
template <typename Term>
__global__ void __launch_bounds__(ITEM_THREADS) own_kernel(int64_t bins, double *owns, Term term) {
    using reduction = cub::BlockReduce<double, ITEM_THREADS>;
    __shared__ typename reduction::TempStorage storage;
    double own = 0;
    for (int64_t bin = threadIdx.x; bin < bins; bin += ITEM_THREADS) own += term(blockIdx.x, bin);
    own = reduction(storage).Sum(own);
    if (threadIdx.x == 0) owns[blockIdx.x] = own;
}

/* The same values at length 1. Their squared lengths lie where the own terms will go, until those are known. */
inline channel_values at_unit_length(pt_cuda_device *gpu, channel_values in, char *slab) {
    own_kernel<<<in.count, ITEM_THREADS, 0, gpu->stream>>>(
        in.bins, (double *)slab,
        [=] __device__(int64_t item, int64_t bin) { return in.at(item, bin) * in.at(item, bin); });
    in.square_sums = (const double *)slab;
    return in;
}

constexpr int PATCH = 32, PATCH_STEP = 8;

/* Expands 32 items × 32 bins a block, and turns them bin-major in shared memory so that both sides are coalesced. */
template <typename Value>
__global__ void panel_kernel(pt_channel channel, channel_values in, int64_t padded_bins, Value *panels) {
    __shared__ Value patch[PATCH][PATCH + 1];
    const int64_t bin = (int64_t)blockIdx.x * PATCH, item = (int64_t)blockIdx.y * PATCH;
#pragma unroll
    for (int k = 0; k < PATCH; k += PATCH_STEP)
        patch[k + threadIdx.y][threadIdx.x] =
            (Value)pt_expand(&channel, in.at(item + k + threadIdx.y, bin + threadIdx.x));
    __syncthreads();
    Value *lane = panels + item / PANEL<Value> * PANEL<Value> * padded_bins + item % PANEL<Value> + threadIdx.x;
    for (int k = threadIdx.y; k < PATCH && bin + k < padded_bins; k += PATCH_STEP)
        lane[(bin + k) * PANEL<Value>] = patch[threadIdx.x][k];
}

template <typename Value>
void prepare_panels(pt_cuda_device *gpu, pt_channel channel, channel_values in, slab_layout layout, char *slab) {
    const dim3 grid(pt_ceil_div(layout.bins, PATCH), layout.items / PATCH), block(PATCH, PATCH_STEP);
    panel_kernel<<<grid, block, 0, gpu->stream>>>(channel, in, layout.bins, (Value *)(slab + layout.values_at));
    const bool halves = channel.op == PT_OP_INTEGER && channel.kernel == PT_INTERSECTION;
    const bool has_owns = halves || channel.op == PT_OP_HARMONIC || pt_kernel_is_ratio(channel.kernel);
    own_kernel<<<in.count, ITEM_THREADS, 0, gpu->stream>>>(
        has_owns ? channel.bins : 0, (double *)slab, [=] __device__(int64_t item, int64_t bin) {
            return halves ? pt_expand(&channel, in.at(item, bin)) / 2 : fabs(in.at(item, bin)) * channel.scale;
        });
}

/* A distance's own term is the squared length of the row as it was rounded, so that equal rows come out 0 apart. */
template <typename Factor>
void prepare_rows(pt_cuda_device *gpu, pt_channel channel, channel_values in, slab_layout layout, char *slab) {
    Factor *rows = (Factor *)(slab + layout.values_at);
    own_kernel<<<layout.items, ITEM_THREADS, 0, gpu->stream>>>(
        layout.bins, (double *)slab, [=] __device__(int64_t item, int64_t bin) {
            const double centre = channel.centre && in.has(item, bin) ? channel.centre[bin] : 0;
            const double expanded = pt_expand(&channel, in.at(item, bin)) - centre;
            double kept = (double)(rows[item * layout.width + bin] = (Factor)expanded);
            if (channel.method == PT_SPLIT_GEMM)
                kept += (double)(rows[item * layout.width + layout.bins + bin] = (Factor)(expanded - kept));
            if (pt_kernel_is_ratio(channel.kernel)) return fabs(kept);
            return pt_kernel_is_exponential(channel.kernel) ? kept * kept : 0.0;
        });
}

struct knot_roots {
    float twice[PT_MAX_RANK];
};

inline void prepare_series(pt_cuda_device *gpu, pt_channel channel, channel_values in, slab_layout layout, char *slab) {
    __half *rows = (__half *)(slab + layout.values_at);
    knot_roots roots;
    for (int q = 0; q < channel.rank; q++) roots.twice[q] = 2 * sqrtf(channel.knots[q]);
    own_kernel<<<layout.items, ITEM_THREADS, 0, gpu->stream>>>(
        layout.bins, (double *)slab, [=] __device__(int64_t item, int64_t bin) {
            const float x = (float)(in.at(item, bin) * channel.scale);
            float rest = x, own = 0;
#pragma unroll
            for (int q = 0; q < PT_MAX_RANK; q++) {
                if (q >= channel.rank) break;
                const float centre = in.has(item, bin) ? channel.centre[q * channel.bins + bin] : 0;
                const __half factor = __float2half(pt_series_step(x, channel.knots[q], roots.twice[q], &rest) - centre);
                rows[item * layout.width + q * layout.bins + bin] = factor;
                own = fmaf(__half2float(factor), __half2float(factor), own);
            }
            return (double)own;
        });
}
