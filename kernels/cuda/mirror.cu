/* Transposing tiles on the GPU. */
#include "kernels/cuda/device.cuh"

namespace {

constexpr int PATCH = 32, PATCH_STEP = 8;

/* out[j][i] = in[i][j]; with `above`, only for i < j, so that `in` and `out` may be one matrix.
 * Tile:  32 × 8 threads move 32 × 32 entries through shared memory, padded by a column against bank conflicts.
 * Bound: memory; both sides are coalesced. */
template <typename Real>
__global__ void transpose_kernel(const Real *in, int64_t rows, int64_t columns, Real *out, bool above) {
    __shared__ Real patch[PATCH][PATCH + 1];
    const int64_t row = (int64_t)blockIdx.y * PATCH, column = (int64_t)blockIdx.x * PATCH;
    if (above && row > column) return;
    for (int k = threadIdx.y; k < PATCH; k += PATCH_STEP) {
        const int64_t i = row + k, j = column + threadIdx.x;
        if (i < rows && j < columns && (!above || i < j)) patch[k][threadIdx.x] = in[i * columns + j];
    }
    __syncthreads();
    for (int k = threadIdx.y; k < PATCH; k += PATCH_STEP) {
        const int64_t i = row + threadIdx.x, j = column + k;
        if (i < rows && j < columns && (!above || i < j)) out[j * rows + i] = patch[threadIdx.x][k];
    }
}

void launch(pt_device *device, pt_type precision, const void *in, int64_t rows, int64_t columns, void *out,
            bool above) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    const dim3 grid(pt_ceil_div(columns, PATCH), pt_ceil_div(rows, PATCH)), block(PATCH, PATCH_STEP);
    pt_with_real(precision, [&](auto zero) {
        using Real = decltype(zero);
        transpose_kernel<<<grid, block, 0, gpu->stream>>>((const Real *)in, rows, columns, (Real *)out, above);
    });
}

} // namespace

void pt_cuda_transpose(pt_device *device, pt_type precision, const void *in, int64_t rows, int64_t columns, void *out) {
    launch(device, precision, in, rows, columns, out, false);
}

void pt_cuda_symmetrize(pt_device *device, pt_type precision, void *values, int64_t side) {
    launch(device, precision, values, side, side, values, true);
}
