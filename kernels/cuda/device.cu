/* The CUDA back end's table, which is all that its module exports, and its devices. */
#include "core/base/memory.h"
#include "core/base/units.h"
#include "kernels/cuda/device.cuh"
#include "kernels/features.h"
#include "kernels/variable.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern "C" PT_API const pt_backend pt_cuda_backend;

pt_cuda_device *pt_cuda_enter(pt_device *device) {
    auto *gpu = static_cast<pt_cuda_device *>(device);
    pt_cuda_check(gpu, cudaSetDevice(gpu->ordinal));
    return gpu;
}

cublasHandle_t pt_cuda_blas(pt_cuda_device *gpu) {
    if (!gpu->blas) {
        pt_cuda_check(gpu, cublasCreate(&gpu->blas));
        pt_cuda_check(gpu, cublasSetStream(gpu->blas, gpu->stream));
    }
    return gpu->blas;
}

static void keep_failure(pt_cuda_device *gpu, bool out_of_memory, const char *cause) {
    pt_error_set(&gpu->failure, out_of_memory ? PT_ENOMEM : PT_EUNAVAILABLE, "GPU %d (%s) failed: %s; %s", gpu->ordinal,
                 gpu->name, cause,
                 out_of_memory ? "lower \"device_memory\" or \"tile\"" : "check it with nvidia-smi, or use another");
}

void pt_cuda_check(pt_cuda_device *gpu, cudaError_t result) {
    if (result != cudaSuccess) keep_failure(gpu, result == cudaErrorMemoryAllocation, cudaGetErrorString(result));
}

void pt_cuda_check(pt_cuda_device *gpu, cublasStatus_t result) {
    if (result != CUBLAS_STATUS_SUCCESS)
        keep_failure(gpu, result == CUBLAS_STATUS_ALLOC_FAILED, cublasGetStatusString(result));
}

static pt_status wait(pt_device *device, pt_error *err) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    pt_cuda_check(gpu, cudaGetLastError());
    pt_cuda_check(gpu, cudaStreamSynchronize(gpu->stream));
    if (gpu->failure.status) pt_error_set(err, gpu->failure.status, "%s", gpu->failure.message);
    gpu->failure.status = PT_OK;
    return err->status;
}

static void close_gpu(pt_device *device) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    if (gpu->blas) cublasDestroy(gpu->blas);
    if (gpu->stream) cudaStreamDestroy(gpu->stream);
    free(gpu);
}

static pt_status open_gpu(int ordinal, int threads, pt_device **device, pt_error *err) {
    int count = 0;
    cudaDeviceProp properties;
    cudaError_t result = cudaGetDeviceCount(&count);
    if (result == cudaSuccess) result = cudaGetDeviceProperties(&properties, ordinal % count);
    if (result != cudaSuccess) return pt_fail(err, PT_EUNAVAILABLE, "CUDA says: %s", cudaGetErrorString(result));
    if (properties.major < 8)
        return pt_fail(err, PT_EUNAVAILABLE, "%s has compute capability %d.%d, and 8.0 or more is needed",
                       properties.name, properties.major, properties.minor);

    auto *gpu = static_cast<pt_cuda_device *>(pt_alloc(1, sizeof(pt_cuda_device), err));
    if (!gpu) return PT_ENOMEM;
    gpu->backend = &pt_cuda_backend;
    gpu->threads = threads;
    gpu->ordinal = ordinal % count;
    gpu->multiprocessors = properties.multiProcessorCount;
    snprintf(gpu->name, sizeof gpu->name, "%.*s", (int)sizeof gpu->name - 1, properties.name);
    memcpy(gpu->uuid, &properties.uuid, sizeof gpu->uuid);
    pt_cuda_enter(gpu);
    size_t total_bytes;
    pt_cuda_check(gpu, cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking));
    pt_cuda_check(gpu, cudaMemGetInfo(&gpu->free_bytes, &total_bytes));
    if (wait(gpu, err))
        close_gpu(gpu);
    else
        *device = gpu;
    return err->status;
}

static void *allocated(cudaError_t result, void *memory, size_t bytes, const char *budget, pt_error *err) {
    if (result == cudaSuccess) return memory;
    cudaGetLastError(); /* reported here, and not again by the next wait */
    pt_error_set(err, PT_ENOMEM, "CUDA cannot allocate %s: %s; lower \"%s\" or \"tile\"", pt_show_bytes(bytes).text,
                 cudaGetErrorString(result), budget);
    return nullptr;
}

static void *allocate(pt_device *device, size_t bytes, pt_error *err) {
    pt_cuda_enter(device);
    void *memory = nullptr;
    const cudaError_t result = cudaMalloc(&memory, bytes ? bytes : 1);
    return allocated(result, memory, bytes, "device_memory", err);
}

static void *allocate_pinned(pt_device *device, size_t bytes, pt_error *err) {
    pt_cuda_enter(device);
    void *memory = nullptr;
    const cudaError_t result = cudaMallocHost(&memory, bytes ? bytes : 1);
    return allocated(result, memory, bytes, "memory", err);
}

static void release(pt_device *device, void *memory) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    pt_cuda_check(gpu, cudaFree(memory));
}

static void release_pinned(pt_device *device, void *memory) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    pt_cuda_check(gpu, cudaFreeHost(memory));
}

static void copy(pt_device *device, void *to, const void *from, size_t bytes) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    pt_cuda_check(gpu, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu->stream));
}

static void fill(pt_device *device, void *to, int byte, size_t bytes) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    pt_cuda_check(gpu, cudaMemsetAsync(to, byte, bytes, gpu->stream));
}

const pt_backend pt_cuda_backend = {
    .name = "cuda",
    .on_host = false,
    .feature_methods = (1 << (PT_SERIES + 1)) - 1,
    .open = open_gpu,
    .close = close_gpu,
    .allocate = allocate,
    .release = release,
    .allocate_pinned = allocate_pinned,
    .release_pinned = release_pinned,
    .copy = copy,
    .fill = fill,
    .wait = wait,
    .transpose = pt_cuda_transpose,
    .symmetrize = pt_cuda_symmetrize,
    .measure_features = pt_cuda_measure_features,
    .measure_rmsd = pt_cuda_measure_rmsd,
    .dense = &pt_cuda_dense,
    .select = &pt_cuda_select,
    .map = &pt_cuda_map,
    .variable = &pt_cuda_variable,
};
