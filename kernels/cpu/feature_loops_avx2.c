/* The feature loops, compiled for AVX2. */
#define LOOPS pt_feature_loops_avx2
#define STRIP_BYTES 128
#include "kernels/cpu/feature_loops_table.inc"
