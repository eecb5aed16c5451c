/* Putting the core's errors in a job's terms. */
#pragma once

#include "core/base/error.h"

/* Names the file in a fault of the options or the data, and writes each key of the job's `section`, which may be NULL,
 * as --set takes it. Returns the status, in which a bad argument has become a bad job. */
pt_status pt_explain(const char *file, const char *section, pt_error *err);
