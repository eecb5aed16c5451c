/* The feature loops, compiled for AVX-512. */
#define LOOPS pt_feature_loops_avx512
#include "kernels/cpu/feature_loops_table.inc"
