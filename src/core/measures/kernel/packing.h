/* Packing a sparse channel's rows for the device, once for all of a problem's measures (see kernels/sparse.h). */
#pragma once

#include "core/measures/kernel/problem.h"

/* The channel's extremes must be known. On failure too, unpack it. */
pt_status pt_sparse_pack(pt_kernel_problem *problem, size_t channel, pt_error *err);
void pt_sparse_unpack(pt_kernel_problem *problem, size_t channel);
