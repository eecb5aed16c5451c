/* The dense operations on the GPU. All but the product are bound by memory. */
#include "kernels/cuda/device.cuh"
#include "kernels/dense_entry.h"

namespace {

constexpr int WARP = 32, SUM_THREADS = 1024, LONG_ROW = 32768;

/* cuBLAS is column-major, so it is asked for cᵀ = bᵀ aᵀ. */
void multiply(pt_device *device, pt_dense a, pt_dense b, bool transposed, pt_dense c) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    const auto gemm = [&](auto routine, auto zero) {
        using Real = decltype(zero);
        const Real one = 1;
        pt_cuda_check(gpu, routine(pt_cuda_blas(gpu), transposed ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, c.columns,
                                   c.rows, a.columns, &one, (const Real *)b.values, b.columns, (const Real *)a.values,
                                   a.columns, &zero, (Real *)c.values, c.columns));
    };
    if (c.precision == PT_FLOAT64)
        gemm(cublasDgemm, 0.0);
    else
        gemm(cublasSgemm, 0.0f);
}

void scale(pt_device *device, pt_dense a, double factor) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    const float rounded = (float)factor;
    if (a.precision == PT_FLOAT64)
        pt_cuda_check(gpu, cublasDscal(pt_cuda_blas(gpu), pt_dense_count(a), &factor, (double *)a.values, 1));
    else
        pt_cuda_check(gpu, cublasSscal(pt_cuda_blas(gpu), pt_dense_count(a), &rounded, (float *)a.values, 1));
}

void add_scaled(pt_device *device, pt_dense a, double factor, pt_dense b) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    const float rounded = (float)factor;
    if (a.precision == PT_FLOAT64)
        pt_cuda_check(gpu, cublasDaxpy(pt_cuda_blas(gpu), pt_dense_count(a), &factor, (const double *)b.values, 1,
                                       (double *)a.values, 1));
    else
        pt_cuda_check(gpu, cublasSaxpy(pt_cuda_blas(gpu), pt_dense_count(a), &rounded, (const float *)b.values, 1,
                                       (float *)a.values, 1));
}

void hadamard(pt_device *device, pt_dense a, pt_dense b) {
    pt_for_each(pt_cuda_enter(device), pt_dense_count(a),
                [=] __device__(int64_t i) { pt_dense_set(a, i, pt_dense_get(a, i) * pt_dense_get(b, i)); });
}

void apply(pt_device *device, pt_dense a, pt_dense_function function, double constant) {
    pt_for_each(pt_cuda_enter(device), pt_dense_count(a), [=] __device__(int64_t i) {
        pt_dense_set(a, i, pt_dense_evaluate(function, pt_dense_get(a, i), constant));
    });
}

void scale_outer(pt_device *device, pt_dense a, const double *u, const double *v) {
    pt_for_each(pt_cuda_enter(device), pt_dense_count(a), [=] __device__(int64_t i) {
        pt_dense_set(a, i, pt_dense_get(a, i) * (u[i / a.columns] * v[i % a.columns]));
    });
}

void add_outer(pt_device *device, pt_dense a, double factor, const double *u, const double *v) {
    pt_for_each(pt_cuda_enter(device), pt_dense_count(a), [=] __device__(int64_t i) {
        pt_dense_set(a, i, factor * pt_dense_get(a, i) + (u[i / a.columns] + v[i % a.columns]));
    });
}

void set_diagonal(pt_device *device, pt_dense a, const double *diagonal) {
    pt_for_each(pt_cuda_enter(device), a.rows,
                [=] __device__(int64_t i) { pt_dense_set(a, i * a.columns + i, diagonal ? diagonal[i] : 0); });
}

/* The sums of a's rows or of its columns, in float64.
 * Tile:  each sum is shared among `lanes` threads of a block (a power of two), whose parts are then added as a tree
 *        in shared memory. Neighbouring threads read neighbouring entries: they are lanes of one sum
 *        for rows, and the same lane of neighbouring sums for columns.
 * Order: fixed by the shape and `lanes`; no atomics. */
template <typename Real>
__global__ void __launch_bounds__(SUM_THREADS)
    sums_kernel(const Real *a, int64_t rows, int64_t columns, bool of_rows, int lanes, double *sums) {
    __shared__ double parts[SUM_THREADS];
    const int per_block = SUM_THREADS / lanes, thread = threadIdx.x;
    const int lane = of_rows ? thread % lanes : thread / per_block;
    const int64_t s = (int64_t)blockIdx.x * per_block + (of_rows ? thread / lanes : thread % per_block);
    const int64_t count = of_rows ? rows : columns, length = of_rows ? columns : rows;
    const int64_t sum_stride = of_rows ? columns : 1, term_stride = of_rows ? 1 : columns;

    double part = 0;
    if (s < count) {
#pragma unroll 8
        for (int64_t t = lane; t < length; t += lanes) part += a[s * sum_stride + t * term_stride];
    }
    parts[thread] = part;
    for (int half = lanes / 2; half > 0; half /= 2) {
        __syncthreads();
        if (lane < half) parts[thread] += parts[thread + half * (of_rows ? 1 : per_block)];
    }
    if (lane == 0 && s < count) sums[s] = parts[thread];
}

void launch_sums(pt_device *device, pt_dense a, bool of_rows, int lanes, double *sums) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    const int64_t blocks = pt_ceil_div(of_rows ? a.rows : a.columns, SUM_THREADS / lanes);
    pt_with_real(a.precision, [&](auto zero) {
        const auto *values = static_cast<const decltype(zero) *>(a.values);
        sums_kernel<<<blocks, SUM_THREADS, 0, gpu->stream>>>(values, a.rows, a.columns, of_rows, lanes, sums);
    });
}

void row_sums(pt_device *device, pt_dense a, double *sums) {
    launch_sums(device, a, true, a.columns < LONG_ROW ? WARP : SUM_THREADS, sums);
}

void column_sums(pt_device *device, pt_dense a, double *sums) { launch_sums(device, a, false, WARP, sums); }

void almost_equal(pt_device *device, pt_dense a, pt_dense b, double tolerance, bool *equal) {
    device->backend->fill(device, equal, true, sizeof *equal);
    pt_for_each(pt_cuda_enter(device), pt_dense_count(a), [=] __device__(int64_t i) {
        if (!pt_almost_equal(pt_dense_get(a, i), pt_dense_get(b, i), tolerance)) *equal = false;
    });
}

void adam_moments(pt_device *device, const pt_adam *settings, pt_dense gradient) {
    const pt_adam adam = *settings;
    pt_for_each(pt_cuda_enter(device), pt_dense_count(gradient),
                [=] __device__(int64_t i) { pt_adam_update_moments(&adam, i, pt_dense_get(gradient, i)); });
}

void adam_parameters(pt_device *device, const pt_adam *settings, int64_t updates) {
    const pt_adam adam = *settings;
    pt_for_each(pt_cuda_enter(device), pt_dense_count(adam.parameters),
                [=] __device__(int64_t i) { pt_adam_update_parameter(&adam, i, updates); });
}

} // namespace

const pt_dense_ops pt_cuda_dense = {
    .multiply = multiply,
    .scale = scale,
    .add_scaled = add_scaled,
    .hadamard = hadamard,
    .apply = apply,
    .scale_outer = scale_outer,
    .add_outer = add_outer,
    .set_diagonal = set_diagonal,
    .row_sums = row_sums,
    .column_sums = column_sums,
    .almost_equal = almost_equal,
    .adam_moments = adam_moments,
    .adam_parameters = adam_parameters,
};
