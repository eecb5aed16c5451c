/* Matrix products whose entries do not depend on the matrices' shape. */
#pragma once

#include "kernels/cuda/device.cuh"

/* sums (rows × columns, row-major) = A Bᵀ, or += that. A row of A or of B has `depth` factors, and the next starts
 * `stride` on. All four numbers are multiples of 16. The sums are float64 for float64 factors, and else float32. */
struct pt_product {
    cudaDataType factors;
    const void *a, *b;
    int64_t rows, columns, depth, stride;
    void *sums;
    bool adds;
};

void pt_cuda_multiply(pt_cuda_device *gpu, const pt_product &product);
