/* The feature loops, compiled for AVX-512. */
#define LOOPS pt_feature_loops_avx512
#define STRIP_BYTES 256
#include "kernels/cpu/feature_loops_table.inc"
