/* RMSD panels for AVX-512. */
#define VECTOR_DOUBLES 8
#define PANELS pt_cpu_rmsd_panels_avx512
#include "kernels/cpu/rmsd_panels.h"
