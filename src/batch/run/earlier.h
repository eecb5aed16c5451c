/* Results of earlier runs. Collective. */
#pragma once

#include "batch/run/running.h"

/* Refuses to replace what another job left at the output: by its settings alone, until the datasets hold this job's
 * fingerprint. With that, finds out whether the job is `complete`, or else takes up its partial file. */
pt_status pt_meet_earlier_runs(pt_running *run, bool *complete, pt_error *err);

/* Not collective. Refuses a `reuse` file that is no complete result. */
pt_status pt_check_reusable(const char *path, pt_error *err);

/* Reads the job's `reuse` file, once the datasets hold the items' hash. */
pt_status pt_read_reused(pt_running *run, pt_error *err);
