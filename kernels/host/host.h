/* The two back ends that compute in ordinary memory, and what they share. */
#pragma once

#include "kernels/backend.h"

extern const pt_backend pt_reference_backend, pt_cpu_backend;
extern const struct pt_map_ops pt_host_map;
extern const struct pt_select_ops pt_host_select;
extern const struct pt_outsider_ops pt_host_outsiders;

/* Their devices keep nothing else, and their work cannot fail: whatever needs memory is given scratch. */
void pt_host_transpose(pt_device *device, pt_type precision, const void *in, int64_t rows, int64_t columns, void *out);
void pt_host_symmetrize(pt_device *device, pt_type precision, void *values, int64_t side);

pt_status pt_cpu_measure_rmsd(pt_device *device, const struct pt_rmsd_spec *spec, pt_measure **out, pt_error *err);
pt_status pt_reference_measure_rmsd(pt_device *device, const struct pt_rmsd_spec *spec, pt_measure **out,
                                    pt_error *err);

extern const struct pt_dense_ops pt_host_dense;

/* The widest vectors that this processor runs. PAIRTILE_ISA=portable or avx2 in the environment caps it. */
typedef enum { PT_ISA_PORTABLE, PT_ISA_AVX2, PT_ISA_AVX512 } pt_isa;
pt_isa pt_host_isa(void);

/* Compiles a function of plain loops once for each vector width, to be chosen when the program loads. */
#if !defined(__x86_64__) || defined(__clang__)
#define PT_VECTORIZED
#elif __GNUC__ >= 12
#define PT_VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define PT_VECTORIZED __attribute__((target_clones("avx512f", "avx2", "default")))
#endif
