/* An open GPU, as the CUDA back end's files share it. */
#pragma once

#include "core/base/sizes.h"
#include "kernels/backend.h"

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_runtime.h>

struct pt_cuda_device : pt_device {
    int ordinal, multiprocessors;
    cudaStream_t stream;
    cublasHandle_t blas;       /* use pt_cuda_blas() */
    cublasLtHandle_t products; /* these are product.cu's */
    struct {
        bool is_chosen;
        cublasLtMatmulHeuristicResult_t choice;
    } algorithms[3];  /* for float16, float32 and float64 */
    pt_error failure; /* the first since the last wait */
};

/* Starts every entry point: the calling thread may not have used this GPU before. */
pt_cuda_device *pt_cuda_enter(pt_device *device);

/* A handle on the device's stream. It is made on first use, which takes a while. */
cublasHandle_t pt_cuda_blas(pt_cuda_device *gpu);

/* Keep a call's failure for the next wait. That wait also finds any kernel that failed to launch. */
void pt_cuda_check(pt_cuda_device *gpu, cudaError_t result);
void pt_cuda_check(pt_cuda_device *gpu, cublasStatus_t result);

void pt_cuda_transpose(pt_device *device, pt_type precision, const void *in, int64_t rows, int64_t columns, void *out);
void pt_cuda_symmetrize(pt_device *device, pt_type precision, void *values, int64_t side);
pt_status pt_cuda_measure_rmsd(pt_device *device, const pt_rmsd_spec *spec, pt_measure **out, pt_error *err);

extern const struct pt_dense_ops pt_cuda_dense;

extern const struct pt_map_ops pt_cuda_map;
extern const struct pt_select_ops pt_cuda_select;
extern const struct pt_outsider_ops pt_cuda_outsiders;

/* Calls a generic lambda with a zero of the precision's type. */
template <typename Function>
void pt_with_real(pt_type precision, Function function) {
    if (precision == PT_FLOAT64)
        function(0.0);
    else
        function(0.0f);
}

template <typename Function>
__global__ void pt_for_each_kernel(int64_t count, Function function) {
    const int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) function(i);
}

/* Queues a __device__ lambda for i = 0 … count − 1, one thread each. */
template <typename Function>
void pt_for_each(pt_cuda_device *gpu, int64_t count, Function function) {
    constexpr int threads = 256;
    if (count > 0) pt_for_each_kernel<<<pt_ceil_div(count, threads), threads, 0, gpu->stream>>>(count, function);
}
