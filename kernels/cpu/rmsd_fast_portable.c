/* Fast RMSD panels for any processor. */
#define VECTOR_FLOATS 4
#define STRIP_ROWS 1
#define PANELS pt_cpu_fast_panels_portable
#define ACCURATE_PANELS pt_cpu_rmsd_panels_portable
#include "kernels/cpu/rmsd_fast_panels.h"
