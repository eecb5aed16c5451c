/* Fast RMSD panels for AVX-512. */
#define VECTOR_FLOATS 16
#define STRIP_ROWS 2
#define PANELS pt_cpu_fast_panels_avx512
#define ACCURATE_PANELS pt_cpu_rmsd_panels_avx512
#include "kernels/cpu/rmsd_fast_panels.h"
