/* The sum of each row of a pass's matrix, with the same bits whatever the ranks or the interruptions. */
#pragma once

#include "core/measures/problem.h"

/* Collective, and resumable under `state` (see resumable.h). No entry is larger in size than `bound`.
 * Every rank gets sums[pass.rows.count]. */
pt_status pt_row_sums(const pt_context *context, const char *state, pt_pass pass, double bound, double *sums,
                      pt_error *err);
