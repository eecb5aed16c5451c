/* Turning a job file into a pt_job. */
#pragma once

#include "batch/job/job.h"

/* The text of a job file, which the caller frees. One rank reads it, and all parse it. */
pt_status pt_job_read(const char *path, char **text, size_t *bytes, pt_error *err);

/* Applies the `output` and `sets` of `options`. On failure too, the job is to be freed. */
pt_status pt_job_parse(const char *path, const char *text, size_t bytes, const pt_run_options *options, pt_job *job,
                       pt_error *err);
void pt_job_free(pt_job *job);

bool pt_job_stores(const pt_job *job, const char *matrix);
bool pt_job_may_use_gpu(const pt_job *job);

/* Refuses a key that `reuse` takes over, unless it agrees with the earlier result: with its job, or with the gamma and
 * the weight that each channel had. The two lists are NULL if the result has none for as many channels. */
pt_status pt_job_check_reused(const pt_job *job, const char *earlier_json, const double *gammas, const double *weights,
                              pt_error *err);

/* Whether the job's section of this name, such as "map", has the key. */
bool pt_job_section_has(const char *section, const char *key, size_t key_length);
