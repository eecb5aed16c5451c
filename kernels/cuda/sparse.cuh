/* The GPU's part of a sparse channel. */
#pragma once

#include "kernels/sparse.h"

extern const pt_sparse_ops pt_cuda_sparse;
