/* RMSD panels for AVX2. */
#define VECTOR_DOUBLES 4
#define PANELS pt_cpu_rmsd_panels_avx2
#include "kernels/cpu/rmsd_panels.h"
