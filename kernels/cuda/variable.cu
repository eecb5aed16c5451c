/* The collective variable on the GPU: three small kernels on the caller's stream, and nothing else.
 * Tile:  a block shares the loops over a frame's slots; each permutation has its own block.
 * Bound: the latency of the launches, up to thousands of atoms. */
#include "kernels/cuda/device.cuh"
#include "kernels/variable.h"

namespace {

constexpr int THREADS = 256;

__device__ pt_threads whole_block() { return {(int)threadIdx.x, THREADS}; }

__global__ void __launch_bounds__(THREADS)
    prepare_kernel(const __grid_constant__ pt_variable variable, const double *xyz, int side) {
    pt_variable_prepare(&variable, whole_block(), xyz, side);
}

__global__ void __launch_bounds__(THREADS) try_kernel(const __grid_constant__ pt_variable variable) {
    pt_variable_try(&variable, whole_block(), blockIdx.x);
}

__global__ void __launch_bounds__(THREADS)
    conclude_kernel(const __grid_constant__ pt_variable variable, pt_variable_outputs outputs) {
    pt_variable_conclude(&variable, whole_block(), outputs);
}

void start(const pt_variable *variable, const double *reference) {
    pt_cuda_device *gpu = pt_cuda_enter(variable->device);
    prepare_kernel<<<1, THREADS, 0, gpu->stream>>>(*variable, reference, PT_REFERENCE);
    /* CUDA loads a kernel when it is first used, which allocates and may wait. Asking about it loads it now. */
    cudaFuncAttributes attributes;
    pt_cuda_check(gpu, cudaFuncGetAttributes(&attributes, try_kernel));
    pt_cuda_check(gpu, cudaFuncGetAttributes(&attributes, conclude_kernel));
}

pt_status compute(const pt_variable *variable, const double *positions, pt_variable_outputs outputs, void *stream,
                  pt_error *err) {
    const pt_cuda_device *gpu = pt_cuda_enter(variable->device);
    const auto queue = static_cast<cudaStream_t>(stream);
    prepare_kernel<<<1, THREADS, 0, queue>>>(*variable, positions, PT_POSITIONS);
    try_kernel<<<variable->plan.permutation_count, THREADS, 0, queue>>>(*variable);
    conclude_kernel<<<1, THREADS, 0, queue>>>(*variable, outputs);
    const cudaError_t result = cudaGetLastError();
    if (result != cudaSuccess)
        return pt_fail(err, PT_EUNAVAILABLE,
                       "the variable cannot be queued on GPU %d: %s; the stream must be that GPU's", gpu->ordinal,
                       cudaGetErrorString(result));
    return PT_OK;
}

} // namespace

const pt_variable_ops pt_cuda_variable = {.start = start, .compute = compute};
