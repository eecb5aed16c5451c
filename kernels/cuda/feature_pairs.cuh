/* The GPU's inner loop for the feature operations that are no matrix product. */
#pragma once

#include "kernels/cuda/device.cuh"
#include "kernels/expansion.h"

#include <cuda_pipeline.h>

/* A slab is a run of panels, each bin-major: [bins, padded to whole stages][PANEL items]. */
template <typename Value>
constexpr int PANEL = 512 / sizeof(Value);
__host__ __device__ constexpr int stage_bins(pt_op op) { return op == PT_OP_HARMONIC ? 12 : 16; }

/* One channel's view of a tile. */
template <typename Real>
struct pair_problem {
    const double *row_owns, *column_owns;
    int64_t rows, columns;
    bool diagonal;
    pt_link link;
    Real *part; /* rows × columns */

    __device__ void put(int64_t i, int64_t j, double sum) const {
        double value = pt_link_sum(&link, link.kernel, row_owns[i], column_owns[j], sum);
        if (diagonal && i == j) value = pt_link_self(&link, row_owns[i], value);
        if (link.degree) value = pt_power(value + link.coef0, link.degree);
        part[i * columns + j] = link.exponential ? exp(-(Real)value) : (Real)value;
    }
};

/* The hardware's own reciprocal and root, good to one unit in the last place. No operand is subnormal. */
__device__ inline float reciprocal(float x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

__device__ inline float root(float x) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

/* Two Newton steps from the hardware's 20 bits: a division's checks for special cases would double the cost. */
__device__ inline double reciprocal(double x) {
    double r;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    r = fma(r, fma(-x, r, 1.0), r);
    return fma(r, fma(-x, r, 1.0), r);
}

__device__ inline double root(double x) { return sqrt(x); }

/* Bins that one step takes. The reciprocal units run at an eighth of the rate of the others, so two harmonic terms a
 * division would still wait for them. Three take nine instructions, and only the rate of issue is left. */
template <pt_op OP>
constexpr int GROUP_BINS = OP == PT_OP_HARMONIC ? 3 : 1;

template <pt_op OP, typename Value>
__device__ inline Value add_group(Value sum, const Value *x, const Value *y) {
    if constexpr (OP == PT_OP_HARMONIC) {
        const Value p = x[0] + y[0], q = x[1] + y[1], r = x[2] + y[2], pq = p * q;
        return fma(fma(p + q, r, pq), reciprocal(pq * r), sum);
    } else if constexpr (OP == PT_OP_INTEGER) {
        return __sad((int32_t)*x, (int32_t)*y, sum);
    } else if constexpr (OP == PT_OP_MIN) {
        return sum + fmin(*x, *y);
    } else {
        Value d = *x - *y;
        if constexpr (OP == PT_OP_ROOT) d *= reciprocal(root(*x) + root(*y));
        if constexpr (OP == PT_OP_CHI2) return fma(d, d * reciprocal(*x + *y), sum);
        return OP == PT_OP_ABSOLUTE ? sum + fabs(d) : fma(d, d, sum);
    }
}

template <typename Value>
struct alignas(16) vector16 {
    static constexpr int LANES = 16 / sizeof(Value);
    Value lane[LANES];
};

template <pt_op OP, typename Value>
struct pair_memory {
    static constexpr int VECTORS = PANEL<Value> / vector16<Value>::LANES; /* across a panel: 32 */
    vector16<Value> stage[2][2][stage_bins(OP)][VECTORS];                 /* [buffer][rows, columns] */
    vector16<Value> total[PANEL<Value>][VECTORS];
};

constexpr int PAIR_THREADS = 256;

/* part[i][j] = link(Σ_k op(rows[k][i], columns[k][j])).
 * Layout: both slabs are padded to whole panels and stages with values that add nothing, so the loop has no edges.
 * Tile:   a block owns one panel × one panel. Each of its 16 × 16 threads keeps 8 × 8 sums (4 × 4 in float64) in
 *         registers, as two vectors of rows and two of columns half a panel apart, so that shared memory is read
 *         without bank conflicts. The next stage arrives by cp.async while this one is used. Every 256 bins or so,
 *         sums of reals move to shared memory and start afresh, which keeps their rounding small.
 * Bound:  instruction issue: three instructions a harmonic term, and two a minimum or a difference. An integer term is
 *         one instruction at half the rate, which leaves every other clock for the loads. */
template <pt_op OP, typename Value, typename Real>
__global__ void __launch_bounds__(PAIR_THREADS, 2)
    pair_kernel(const Value *row_panels, const Value *column_panels, int stages, pair_problem<Real> problem) {
    using vector = vector16<Value>;
    constexpr int LANES = vector::LANES, SIDE = 2 * LANES, GROUP = GROUP_BINS<OP>, STAGE_BINS = stage_bins(OP);
    constexpr int FLUSH_STAGES = (OP == PT_OP_INTEGER ? PT_MAX_WIDTH : 256) / STAGE_BINS;
    constexpr int UNROLL = OP == PT_OP_HARMONIC ? 1 : OP == PT_OP_INTEGER ? 16 : 8;
    constexpr int STAGE_VECTORS = STAGE_BINS * pair_memory<OP, Value>::VECTORS;
    if (problem.diagonal && blockIdx.y > blockIdx.x) return;
    extern __shared__ uint4 shared_bytes[];
    auto &shared = *reinterpret_cast<pair_memory<OP, Value> *>(shared_bytes);
    const int across = threadIdx.x % 16, down = threadIdx.x / 16;

    const vector *rows = (const vector *)row_panels + (int64_t)blockIdx.y * stages * STAGE_VECTORS + threadIdx.x;
    const vector *columns = (const vector *)column_panels + (int64_t)blockIdx.x * stages * STAGE_VECTORS + threadIdx.x;
    const auto fetch = [&](int stage) {
        vector *to = shared.stage[stage % 2][0][0] + threadIdx.x;
#pragma unroll
        for (int v = 0; v < STAGE_VECTORS; v += PAIR_THREADS) {
            if (v + PAIR_THREADS > STAGE_VECTORS && v + threadIdx.x >= STAGE_VECTORS) break;
            __pipeline_memcpy_async(to + v, rows + v, sizeof(vector));
            __pipeline_memcpy_async(to + STAGE_VECTORS + v, columns + v, sizeof(vector));
        }
        __pipeline_commit();
        rows += STAGE_VECTORS, columns += STAGE_VECTORS;
    };

    fetch(0);
    for (int first = 0; first < stages; first += FLUSH_STAGES) {
        Value sum[SIDE][SIDE] = {};
        for (int stage = first; stage < min(first + FLUSH_STAGES, stages); stage++) {
            __pipeline_wait_prior(0);
            __syncthreads();
            if (stage + 1 < stages) fetch(stage + 1);
#pragma unroll UNROLL
            for (int bin = 0; bin < STAGE_BINS; bin += GROUP) {
                Value x[SIDE][GROUP], y[SIDE][GROUP];
#pragma unroll
                for (int g = 0; g < GROUP; g++) {
#pragma unroll
                    for (int half = 0; half < 2; half++) {
                        const vector xs = shared.stage[stage % 2][0][bin + g][16 * half + down];
                        const vector ys = shared.stage[stage % 2][1][bin + g][16 * half + across];
#pragma unroll
                        for (int l = 0; l < LANES; l++)
                            x[half * LANES + l][g] = xs.lane[l], y[half * LANES + l][g] = ys.lane[l];
                    }
                }
#pragma unroll
                for (int outer = 0; outer < SIDE; outer++) {
#pragma unroll
                    for (int inner = 0; inner < SIDE; inner++) {
                        /* Each order is the faster for its operation, by a few %. */
                        const int i = OP == PT_OP_HARMONIC ? outer : inner, j = OP == PT_OP_HARMONIC ? inner : outer;
                        sum[i][j] = add_group<OP>(sum[i][j], x[i], y[j]);
                    }
                }
            }
        }
#pragma unroll
        for (int i = 0; i < SIDE; i++) {
#pragma unroll
            for (int half = 0; half < 2; half++) {
                vector &kept = shared.total[(i / LANES * 16 + down) * LANES + i % LANES][16 * half + across];
                vector total = first ? kept : vector{};
#pragma unroll
                for (int l = 0; l < LANES; l++) total.lane[l] += sum[i][half * LANES + l];
                kept = total;
            }
        }
    }
    __syncthreads();
    const int64_t j = (int64_t)blockIdx.x * PANEL<Value> + threadIdx.x % PANEL<Value>;
#pragma unroll 4
    for (int row = threadIdx.x / PANEL<Value>; row < PANEL<Value>; row += PAIR_THREADS / PANEL<Value>) {
        const int64_t i = (int64_t)blockIdx.y * PANEL<Value> + row;
        if (i < problem.rows && j < problem.columns)
            problem.put(i, j, ((const Value *)shared.total[row])[threadIdx.x % PANEL<Value>]);
    }
}
