/* The CUDA back end's table, which is all that its module exports, and its devices. */
#include "core/base/memory.h"
#include "core/base/units.h"
#include "kernels/cuda/device.cuh"
#include "kernels/features.h"
#include "kernels/svm.h"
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
    if (gpu->products) cublasLtDestroy(gpu->products);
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

static void copy_rows(pt_device *device, void *to, size_t to_stride, const void *from, size_t from_stride,
                      size_t row_bytes, int64_t rows) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    pt_cuda_check(gpu,
                  cudaMemcpy2DAsync(to, to_stride, from, from_stride, row_bytes, rows, cudaMemcpyDefault, gpu->stream));
}

/* The list travels as a kernel's argument, which needs no buffer and no copy. */
struct item_list {
    static constexpr int ROOM = 1000;
    int32_t items[ROOM];
};

static __global__ void gather_kernel(uint32_t *to, const uint32_t *records, int64_t words,
                                     const __grid_constant__ item_list list) {
    const uint32_t *from = records + list.items[blockIdx.x] * words;
    for (int64_t k = threadIdx.x; k < words; k += blockDim.x) to[blockIdx.x * words + k] = from[k];
}

static void gather(pt_device *device, void *to, const void *records, size_t record_bytes, const int64_t *list,
                   int64_t count) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    const int64_t words = record_bytes / sizeof(uint32_t);
    for (int64_t first = 0; first < count; first += item_list::ROOM) {
        const int length = pt_min(item_list::ROOM, count - first);
        item_list part;
        for (int i = 0; i < length; i++) part.items[i] = (int32_t)list[first + i];
        gather_kernel<<<length, 256, 0, gpu->stream>>>((uint32_t *)to + first * words, (const uint32_t *)records, words,
                                                       part);
    }
}

static void fill(pt_device *device, void *to, int byte, size_t bytes) {
    pt_cuda_device *gpu = pt_cuda_enter(device);
    pt_cuda_check(gpu, cudaMemsetAsync(to, byte, bytes, gpu->stream));
}

const pt_backend pt_cuda_backend = {
    .name = "cuda",
    .on_host = false,
    .feature_methods = (1 << PT_METHODS) - 1,
    .open = open_gpu,
    .close = close_gpu,
    .allocate = allocate,
    .release = release,
    .allocate_pinned = allocate_pinned,
    .release_pinned = release_pinned,
    .copy = copy,
    .copy_rows = copy_rows,
    .gather = gather,
    .fill = fill,
    .wait = wait,
    .transpose = pt_cuda_transpose,
    .symmetrize = pt_cuda_symmetrize,
    .measure_features = pt_cuda_measure_features,
    .measure_rmsd = pt_cuda_measure_rmsd,
    .dense = &pt_cuda_dense,
    .select = &pt_cuda_select,
    .outsiders = &pt_cuda_outsiders,
    .map = &pt_cuda_map,
    .svm = &pt_cuda_svm,
    .variable = &pt_cuda_variable,
};
