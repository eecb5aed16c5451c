/* The frame that the fast measure lays all others on. */
#pragma once

#include "kernels/rmsd.h"

/* From the specification's sample: [slots][3] in host memory, which the caller frees. No permutation changes it. Where
 * else it lies decides only how narrow the measure's intervals are. */
double *pt_reference_frame_create(const pt_rmsd_spec *spec, pt_error *err);
