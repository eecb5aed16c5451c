/* The tables of the reference and CPU back ends, and their devices. */
#include "core/base/memory.h"
#include "kernels/features.h"
#include "kernels/host/host.h"
#include "kernels/svm.h"
#include "kernels/variable.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pt_isa pt_host_isa(void) {
    pt_isa isa = PT_ISA_PORTABLE;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) isa = PT_ISA_AVX2;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        isa = PT_ISA_AVX512;
#endif
    const char *cap = getenv("PAIRTILE_ISA");
    if (cap && !strcmp(cap, "portable")) return PT_ISA_PORTABLE;
    if (cap && !strcmp(cap, "avx2") && isa > PT_ISA_AVX2) return PT_ISA_AVX2;
    return isa;
}

static pt_status open_host(const pt_backend *backend, const char *name, int threads, pt_device **device,
                           pt_error *err) {
    *device = pt_alloc(1, sizeof **device, err);
    if (!*device) return PT_ENOMEM;
    **device = (pt_device){.backend = backend, .threads = threads};
    snprintf((*device)->name, sizeof(*device)->name, "%s", name);
    return PT_OK;
}

static pt_status open_reference(int ordinal, int threads, pt_device **device, pt_error *err) {
    (void)ordinal;
    return open_host(&pt_reference_backend, "CPU (float64 loops)", threads, device, err);
}

static pt_status open_cpu(int ordinal, int threads, pt_device **device, pt_error *err) {
    (void)ordinal;
    static const char *const names[] = {"CPU (portable)", "CPU (AVX2)", "CPU (AVX-512)"};
    return open_host(&pt_cpu_backend, names[pt_host_isa()], threads, device, err);
}

static void close_host(pt_device *device) { free(device); }

static void *allocate(pt_device *device, size_t bytes, pt_error *err) {
    (void)device;
    return pt_alloc_buffer(bytes, err);
}

static void release(pt_device *device, void *memory) {
    (void)device;
    free(memory);
}

static void copy(pt_device *device, void *to, const void *from, size_t bytes) {
    (void)device;
    if (bytes) memcpy(to, from, bytes);
}

static void copy_rows(pt_device *device, void *to, size_t to_stride, const void *from, size_t from_stride,
                      size_t row_bytes, int64_t rows) {
    for (int64_t i = 0; i < rows; i++)
        copy(device, (char *)to + i * to_stride, (const char *)from + i * from_stride, row_bytes);
}

static void fill(pt_device *device, void *to, int byte, size_t bytes) {
    (void)device;
    if (bytes) memset(to, byte, bytes);
}

static pt_status wait_for_nothing(pt_device *device, pt_error *err) {
    (void)device;
    return err->status;
}

#define HOST_ENTRIES                                                                                                   \
    .on_host = true, .close = close_host, .allocate = allocate, .release = release, .allocate_pinned = allocate,       \
    .release_pinned = release, .copy = copy, .copy_rows = copy_rows, .fill = fill, .wait = wait_for_nothing,           \
    .transpose = pt_host_transpose, .symmetrize = pt_host_symmetrize, .variable = &pt_host_variable,                   \
    .map = &pt_host_map, .svm = &pt_host_svm, .dense = &pt_host_dense, .select = &pt_host_select,                      \
    .outsiders = &pt_host_outsiders

const pt_backend pt_reference_backend = {
    HOST_ENTRIES,
    .name = "reference",
    .open = open_reference,
    .measure_features = pt_reference_measure_features,
    .measure_rmsd = pt_reference_measure_rmsd,
};

const pt_backend pt_cpu_backend = {
    HOST_ENTRIES,
    .name = "cpu",
    .open = open_cpu,
    .feature_methods = 1 << PT_DIRECT | 1 << PT_MINIMUM | 1 << PT_BINARY | 1 << PT_HARMONIC | 1 << PT_GEMM,
    .measure_features = pt_cpu_measure_features,
    .measure_rmsd = pt_cpu_measure_rmsd,
};
