/* The feature loops, compiled for AVX2. */
#define LOOPS pt_feature_loops_avx2
#include "kernels/cpu/feature_loops_table.inc"
