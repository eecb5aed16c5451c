/* Noticing an input that changes while it is read, which would mix its old contents with its new. Not collective. */
#pragma once

#include "batch/job/job.h"

typedef struct pt_stamp pt_stamp;

/* What the file system says of each of the job's inputs, before any is opened. The caller frees the array. */
pt_stamp *pt_stamps_take(const pt_job *job, pt_error *err);

/* Refuses a changed input. That replaces an error of reading in `err`, as the change is the likely cause. */
pt_status pt_stamps_check(const pt_stamp *stamps, const pt_job *job, pt_error *err);
