/* The sum of each row of a pass's matrix, with the same bits whatever the ranks or the interruptions. */
#pragma once

#include "core/engine/engine.h"

/* Collective, and resumable under the `prefix` (see checkpoint.h). No entry is larger in size than `bound`.
 * Every rank gets sums[pass.rows.count]. */
pt_status pt_row_sums(pt_session *session, const char *prefix, pt_pass pass, double bound, double *sums, pt_error *err);
