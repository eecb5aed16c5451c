/* Matrix products whose entries do not depend on the matrices' shape.
 *
 * Left to itself, cuBLAS takes another algorithm for a thin product, and splits the sums among blocks. So it is asked
 * once for its best algorithm on a large product that splits nothing, and that one then serves every shape. */
#include "kernels/cuda/product.cuh"

namespace {

/* cuBLAS is column-major, so it makes the transpose: B Aᵀ. */
struct description {
    cublasLtMatmulDescOpaque_t operation;
    cublasLtMatrixLayoutOpaque_t a, b, sums;

    description(pt_cuda_device *gpu, const pt_product &p) {
        const bool wide = p.factors == CUDA_R_64F;
        const cudaDataType real = wide ? CUDA_R_64F : CUDA_R_32F;
        const cublasOperation_t transposed = CUBLAS_OP_T;
        pt_cuda_check(gpu, cublasLtMatmulDescInit(&operation, wide ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, real));
        pt_cuda_check(gpu, cublasLtMatmulDescSetAttribute(&operation, CUBLASLT_MATMUL_DESC_TRANSA, &transposed,
                                                          sizeof transposed));
        pt_cuda_check(gpu, cublasLtMatrixLayoutInit(&a, p.factors, p.depth, p.rows, p.stride));
        pt_cuda_check(gpu, cublasLtMatrixLayoutInit(&b, p.factors, p.depth, p.columns, p.stride));
        pt_cuda_check(gpu, cublasLtMatrixLayoutInit(&sums, real, p.columns, p.rows, p.columns));
    }
};

void choose_algorithm(pt_cuda_device *gpu, cudaDataType factors, cublasLtMatmulHeuristicResult_t *choice) {
    description large(gpu, {factors, nullptr, nullptr, 8192, 8192, 4096, 4096});
    cublasLtMatmulPreferenceOpaque_t wishes;
    const auto wish = [&](cublasLtMatmulPreferenceAttributes_t attribute, uint32_t value) {
        pt_cuda_check(gpu, cublasLtMatmulPreferenceSetAttribute(&wishes, attribute, &value, sizeof value));
    };
    pt_cuda_check(gpu, cublasLtMatmulPreferenceInit(&wishes));
    wish(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, CUBLASLT_REDUCTION_SCHEME_NONE);
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, 32);
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, 32);
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, 64);
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, 64);
    int found = 0;
    pt_cuda_check(gpu, cublasLtMatmulAlgoGetHeuristic(gpu->products, &large.operation, &large.b, &large.a, &large.sums,
                                                      &large.sums, &wishes, 1, choice, &found));
    if (!found) pt_cuda_check(gpu, CUBLAS_STATUS_NOT_SUPPORTED);
}

} // namespace

void pt_cuda_multiply(pt_cuda_device *gpu, const pt_product &product) {
    if (!gpu->products) pt_cuda_check(gpu, cublasLtCreate(&gpu->products));
    const bool wide = product.factors == CUDA_R_64F;
    auto &algorithm = gpu->algorithms[wide ? 2 : product.factors == CUDA_R_32F];
    if (!algorithm.is_chosen) choose_algorithm(gpu, product.factors, &algorithm.choice);
    algorithm.is_chosen = true;

    description d(gpu, product);
    const double wide_scales[] = {1, (double)product.adds};
    const float scales[] = {1, (float)product.adds};
    const void *one = wide ? (const void *)wide_scales : scales,
               *kept = wide ? (const void *)&wide_scales[1] : &scales[1];
    pt_cuda_check(gpu,
                  cublasLtMatmul(gpu->products, &d.operation, one, product.b, &d.b, product.a, &d.a, kept, product.sums,
                                 &d.sums, product.sums, &d.sums, &algorithm.choice.algo, nullptr, 0, gpu->stream));
}
