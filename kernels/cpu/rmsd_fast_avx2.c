/* Fast RMSD panels for AVX2. */
#define VECTOR_FLOATS 8
#define STRIP_ROWS 1
#define PANELS pt_cpu_fast_panels_avx2
#define ACCURATE_PANELS pt_cpu_rmsd_panels_avx2
#include "kernels/cpu/rmsd_fast_panels.h"
