/* From a row's values to a channel's bins: checking, scaling and rounding. */
#pragma once

#include "batch/readers/tables/table.h"

/* Reads a row of the cursor's table into `bins`, which are in `precision`. */
pt_status pt_bins_read(pt_cursor *cursor, int64_t row, const pt_job_channel *channel, pt_type precision, void *bins,
                       pt_error *err);

/* The same for the bins that are not 0 once they are rounded. The next row replaces them. NULL on failure. */
const pt_entries *pt_bins_read_sparse(pt_cursor *cursor, int64_t row, const pt_job_channel *channel, pt_type precision,
                                      pt_error *err);
