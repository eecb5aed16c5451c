/* From a row's values to a channel's bins: checking, scaling and rounding. */
#pragma once

#include "batch/readers/tables/table.h"

/* Reads a row of the cursor's table into `bins`, which are in `precision`. */
pt_status pt_bins_read(pt_cursor *cursor, int64_t row, const pt_job_channel *channel, pt_type precision, void *bins,
                       pt_error *err);
