/* Panels over groups of equivalent atoms, for any processor. */
#define VECTOR_DOUBLES 2
#define GROUP_PANELS pt_cpu_group_panels_portable
#include "kernels/cpu/rmsd_groups_panels.h"
