/* Panels over groups of equivalent atoms, for AVX-512. */
#define VECTOR_DOUBLES 8
#define GROUP_PANELS pt_cpu_group_panels_avx512
#include "kernels/cpu/rmsd_groups_panels.h"
