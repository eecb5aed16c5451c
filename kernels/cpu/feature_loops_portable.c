/* The feature loops, compiled for any processor. */
#define LOOPS pt_feature_loops_portable
#include "kernels/cpu/feature_loops_table.inc"
