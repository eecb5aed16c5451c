/* Giving an RMSD specification its groups of equivalent atoms. */
#pragma once

#include "kernels/rmsd.h"

PT_BEGIN_C

/* The product of the groups' orders, or 0 if that passes PT_MAX_PERMUTATIONS. */
int64_t pt_symmetry_permutation_count(const pt_symmetry *symmetry);

/* Fills [permutation count][frame_atoms] with every choice of a row from each group. The first group's runs fastest. */
void pt_symmetry_multiply(const pt_symmetry *symmetry, int32_t *permutations);

/* Refuses groups that move too many of the fitted atoms for their search to start. */
pt_status pt_rmsd_check_search(const pt_rmsd_spec *spec, pt_error *err);

PT_END_C
