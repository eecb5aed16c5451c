/* Panels over groups of equivalent atoms, for AVX2. */
#define VECTOR_DOUBLES 4
#define GROUP_PANELS pt_cpu_group_panels_avx2
#include "kernels/cpu/rmsd_groups_panels.h"
