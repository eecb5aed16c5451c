/* RMSD panels for any processor. */
#define VECTOR_DOUBLES 2
#define PANELS pt_cpu_rmsd_panels_portable
#include "kernels/cpu/rmsd_panels.h"
