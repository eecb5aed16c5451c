/* A source of indices, which count items from 0. */
#pragma once

#include "batch/job/job.h"
#include "core/base/array.h"

/* Gives a PT_INT64 vector, each value checked to be below `limit`. `memory_bytes` is the job's budget, or 0. */
pt_status pt_indices_read(const pt_source *source, int64_t limit, int64_t memory_bytes, pt_array *indices,
                          pt_error *err);
