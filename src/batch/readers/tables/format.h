/* Telling a source's format from its first bytes and its name. */
#pragma once

#include "batch/job/job.h"

/* Never gives PT_FORMAT_AUTO. Refuses what cannot be read, and keys that do not apply to the format. */
pt_status pt_format_detect(const pt_shard *shard, pt_file_format *format, pt_error *err);

/* As a job file spells it. */
const char *pt_format_name(pt_file_format format);

static inline bool pt_format_is_array(pt_file_format format) {
    return format == PT_FORMAT_NPY || format == PT_FORMAT_HDF5;
}
